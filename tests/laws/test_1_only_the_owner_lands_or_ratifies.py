"""Law 1. No flag, setting, command, MCP tool or hook lands or ratifies. The human origins are a closed list."""

import ast
import re
from pathlib import Path

import msgspec
import pytest

from benchmarks.table.commands import registered
from remit.adapters.mcp.catalogue import TOOLS
from remit.domain.stamps import Stamp, StampOrigin
from tests.support.owner import Owner, offer

ROOT = Path(__file__).parents[2]
OWNERS_WORDS = re.compile(r"\b(land|ratify|stamp|arm|reject|force)\b")


def test_the_human_origins_are_these_two():
    assert list(StampOrigin) == ["human-ui", "human-passkey"]
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert({"origin": "cli", "seen": {"position": 0, "hash": ""}}, Stamp)


def test_a_stamp_is_made_in_one_place():
    def makes_one(file):
        calls = (node.func for node in ast.walk(ast.parse(file.read_text())) if isinstance(node, ast.Call))
        return any(ast.unparse(call).rpartition(".")[2] == "Stamp" for call in calls)

    folders = ("adapters", "domain", "projections", "scheduler", "service")
    sources = (file for folder in folders for file in (ROOT / folder).rglob("*.py") if "Stamp(" in file.read_text())
    assert [file.relative_to(ROOT).as_posix() for file in sources if makes_one(file)] == ["domain/passkeys/decide.py"]


def test_no_command_flag_or_tool_offers_it():
    commands = registered()
    flags = (flag for command in commands.values() for option in command.params for flag in option.opts)
    names = (*commands, *flags, *(tool.name for tool in TOOLS))
    assert [name for name in names if OWNERS_WORDS.search(name.replace("_", " "))] == []


def test_neither_a_person_nor_an_agent_moves_a_waiting_candidate_from_the_command_line(remit, repo):
    remit("brain", "set", "--gate", "true")
    mission, _ = offer(remit, repo, "work", {"new.py": ""})
    before = repo.head
    for who in (remit, remit.as_agent("human-ui")):
        assert who.refused("mission", "post", mission, "--phase", "landed")["refused"] == "human_gesture_required"
        assert who.refused("hall", "--port", "0", "--no-open")["refused"] == "human_gesture_required"
        for phase in ("failed", "executing"):
            who.refused("mission", "post", mission, "--phase", phase)
        who.refused("mission", "archive", mission)
        who("block", "set", "shop", "--path", "shop")
        who("sweep")
    assert (repo.head, remit("board")["bell"]) == (before, 1)
    assert {block["state"] for block in remit("block", "list")["blocks"]} == {"proposed"}


def test_an_agent_cannot_silence_a_candidate_that_was_withdrawn(app, remit, repo):
    remit("brain", "set", "--gate", "true")
    model, _ = offer(remit, repo, "model", {"model.py": ""})
    (above := repo.worktree("view")).git("merge", "-q", "model")
    view = remit.at(above)("mission", "open", "View", "--after", model)["mission_id"]
    above.commit("View", {"view.py": ""})
    remit("mission", "gate", view)
    Owner(app).send_back(model, "Again")
    agent = remit.as_agent("coder")
    for words in (("cancel", view), ("archive", view), ("post", view, "--phase", "failed")):
        assert agent.refused("mission", *words)["refused"] == "invalid_transition"
    assert remit("mission", "show", view)["state"] == "blocked"
    assert remit("mission", "cancel", view)["phase"] == "failed"
