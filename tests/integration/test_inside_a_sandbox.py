"""In an agent's sandbox the home is read-only. What Remit recommends there works there."""

import json

import pytest

from remit.adapters.cli.root import remit as root
from remit.adapters.mcp.catalogue import listed, named
from remit.domain import agent_advice
from remit.domain.agent_advice import RUNNERS_MOVE, advice_for, refusal_for
from remit.domain.callers import Caller
from remit.domain.refusals import Code, Refusal
from tests.support.workloads import heeding_permissions

OVER_MCP, SANDBOXED = Caller("/", confined=True), Caller("/", sandboxed=True)
RUNNER = Caller("/", sandboxed=True, run_id="run_1")


def test_commands_in_a_read_only_home_work_or_name_the_tool_that_does(remit, repo, home):
    remit("north", "Round the discount")
    repo.write({"shop/tax.py": "RATE = 1\n"})

    def inside(*command):
        agent = remit.with_env(CODEX_THREAD_ID="1")
        return json.loads(agent.start("--json", *command, preexec_fn=heeding_permissions).communicate()[0])

    paths = [home, *home.rglob("*")]
    for path in paths:
        path.chmod(0o500)
    try:
        north, added = inside("north", "Round the discount"), inside("memory", "add", "Prices are in cents.")
        doctor = inside("doctor")
    finally:
        for path in paths:
            path.chmod(0o700)
    assert north["next_move"].startswith("Call the MCP tool `north`")
    assert "read-only in this sandbox" in north["honest_gaps"][0]
    assert added["message"].startswith("This shell is in a sandbox")
    assert "MCP tool `memory_add`" in added["next_move"]
    assert doctor["next_move"] == "Ask for this command to be run outside the sandbox."


def test_north_does_not_send_a_runner_to_commit_and_gate(remit, repo):
    mine = remit.at(repo.worktree("fix"))
    mission = mine("mission", "open", "Round the discount")["mission_id"]
    mine("mission", "post", mission, "--phase", "executing")
    assert f"remit mission gate {mission}" in mine.as_agent("coder")("north")["next_move"]
    assert mine.with_env(REMIT_RUN="run_1")("north")["next_move"] == RUNNERS_MOVE


@pytest.mark.parametrize(
    ("caller", "advice", "fitted"),
    [
        (OVER_MCP, "Commit, and run `remit mission gate ID`.", "Commit, and call the MCP tool `mission_gate`."),
        (SANDBOXED, "No. `remit mission show ID` has it.", "No. The MCP tool `board` has it."),
        (RUNNER, "Hand it over with `remit peer ask NAME TASK`.", "Hand it over with the MCP tool `delegate__<peer>`."),
        (SANDBOXED, "Run `remit plan add FILE`.", "Call the MCP tool `plan_add`."),
        (RUNNER, "See `remit board`.", "See `remit board`."),
        (OVER_MCP, "See `remit delegations`.", "See `remit delegations`."),
        (Caller("/", marker="AI_AGENT"), "Run `remit north TASK`.", "Run `remit north TASK`."),
    ],
)
def test_advice_names_a_tool_where_the_caller_has_one_and_may_need_it(caller, advice, fitted):
    assert advice_for(caller, advice) == fitted


def test_a_command_with_no_tool_says_what_else_to_do():
    failed = Refusal(Code.SYSTEM_ERROR, "Read-only file system.", "Mend that.")
    assert refusal_for(RUNNER, failed, "mission gate").next_move == RUNNERS_MOVE
    assert "outside the sandbox" in refusal_for(SANDBOXED, failed, "ingest").next_move


def test_every_command_and_tool_that_advice_pairs_exists(app, caller):
    outside = agent_advice.TOOLS_FOR_ALL | agent_advice.TOOLS_OUTSIDE_A_RUN
    assert set(outside.values()) <= {tool.name for tool in listed(app, caller)}
    for words, tool in (outside | agent_advice.TOOLS_IN_A_RUN).items():
        command = root
        for word in words.split():
            command = command.get_command(None, word)
        assert command is not None
        assert named(tool).name == tool
