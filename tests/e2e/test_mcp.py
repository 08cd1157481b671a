import json
import sqlite3
import subprocess
import sys
from contextlib import closing

from remit.adapters.mcp.reading_tools import READING_TOOLS
from remit.domain.limits import tokens
from tests.support.mcp import connected
from tests.support.repository import SHOP, Repository


def test_the_official_client_runs_the_whole_loop(remit, repo):
    remit("brain", "set", "--gate", "grep -q round shop/prices.py")
    branch = repo.worktree("fix")
    with connected(repo.root) as call:
        assert call("north", task="Round the discount")["anchors"][0]["path"] == "shop/prices.py"
        here = {"agent": "fixer", "worktree": str(branch.root)}
        packet = call("delegate", task="Round the discount", **here)["delegation_id"]
        mission = call("mission_open", title="Round the discount", delegation_id=packet, **here)["mission_id"]
        call("mission_post", mission_id=mission, phase="executing", **here)
        call("presence", paths=["shop/prices.py"], **here)
        assert call("presence", paths=["shop"], agent="rival")["collisions"][0]["agents"] == ["fixer", "rival"]

        branch.commit("Round", {"shop/prices.py": "discount = round\n"})
        graded = call("debrief", report=f"[remit {packet}]\nOUTCOME: success", **here)
        assert (graded["verdict"], graded["outcome"]) == ("stayed", "success")
        assert call("mission_gate", mission_id=mission, **here)["phase"] == "merge_wait"
        assert call.refused("mission_post", mission_id=mission, phase="landed") == "human_gesture_required"
        assert call("board")["bell"] == 1
        assert mission in call("cockpit", slot="tray")["lines"][0]

        claim = call("memory_add", text="Discounts are rounded.", evidence=["shop/prices.py"], **here)["claim_id"]
        assert call("memory_recall", query="discounts")["claims"][0]["claim_id"] == claim
        assert len(remit("presence", "list")["presences"]) == 3
    assert [each["agent_id"] for each in remit("presence", "list")["presences"]] == ["fixer", "rival"]


def test_the_server_is_brief_sees_only_its_brain_and_refuses_bad_arguments(remit, repo, home, tmp_path):
    other = Repository.create(tmp_path / "other", SHOP)
    foreign = remit.at(other)("mission", "open", "Not yours")["mission_id"]
    with connected(repo.root) as call:
        listing = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in call.tools()]
        assert len(listing) <= 14
        assert tokens(json.dumps(listing)) <= 3_000
        assert call.refused("board", mission_id=foreign) == "unknown_mission"
        assert call.refused("board", worktree=str(other.root)) == "brain_mismatch"
        assert call.refused("debrief", verify="touch escaped") == "invalid_input"
        assert call.refused("delegate", task="x" * 300_000) == "too_large"
        assert call.refused("land") == "invalid_input"

        with closing(sqlite3.connect(home / "log.sqlite")) as store, store:
            store.execute("UPDATE remit_rows SET body = 'torn' WHERE name = 'Roster.presences'")
        assert call("north")["other_agents"] is None


def test_tools_are_annotated_by_their_effect_and_those_that_read_record_only_a_beat(remit, repo):
    remit("memory", "add", "Discounts are rounded.")
    with connected(repo.root) as call:
        hints = {tool.name: tool.annotations for tool in call.tools()}
        reading = {name for name, hint in hints.items() if hint.read_only_hint}
        assert reading == {"north", "cockpit", "board", "memory_recall"} == set(READING_TOOLS) - {"list_peers"}
        # Codex runs the rest unasked only if both hints are there, and false.
        passing = {name for name, hint in hints.items() if hint.destructive_hint is hint.open_world_hint is False}
        assert hints.keys() - passing == {"mission_gate"}

        before = remit("log", "verify")["events"]
        for name in reading:
            call(name, wait_for_previous=True, **{"query": "discount"} if name == "memory_recall" else {})
        assert call.texts("north", question="Why?")[1] == "Ignored, since north has no such argument: question."
        appended = [event["topic"] for event in remit("log", "show")["events"] if event["position"] > before]
        assert set(appended) == {"presence.beat"}


def test_listing_the_tools_imports_no_use_case():
    code = "import sys, remit.adapters.mcp.catalogue; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    heavy = [name for name in loaded if name.startswith(("mcp", "remit.service.", "remit.projections"))]
    assert heavy == ["remit.service.app"]
