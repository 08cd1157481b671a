"""A red gate, a conflict or a send-back reaches whichever agent next works on the branch, once."""

import json
import os
from functools import partial
from itertools import product

import pytest
from msgspec.structs import replace

from remit.domain.feedback.events import feedback_stream
from remit.domain.limits import json_tokens
from tests.support.candidates import waiting_in_worktree
from tests.support.claude import Claude
from tests.support.hooked import Codex, Cursor, Gemini
from tests.support.mcp import connected
from tests.support.owner import Owner
from tests.support.repository import SHOP, Repository

GATE = "test ! -e broken || ! echo 2 tests failed"
NOTE = 'Round "half" up,\nand say so in the README.'


@pytest.fixture
def owner(app, remit):
    remit("brain", "set", "--gate", GATE)
    return Owner(app)


@pytest.fixture
def offered(owner, app, repo):
    files = {"shop/prices.py": "def discount(price, percent):\n    return 0\n"}
    return waiting_in_worktree(app, repo, "rounding", files, GATE)


@pytest.fixture
def sent_back(owner, offered):
    owner.send_back(offered[0], NOTE)
    return offered


@pytest.fixture
def leave_again(app, sent_back):
    """Leaves the same note once more, without the cost of another candidate."""

    def leave_again():
        with app.log.transaction() as log:
            left, *_ = log.events(feedback_stream(sent_back[0]))
            log.append(replace(left, at=log.now))

    return leave_again


@pytest.fixture
def broken(owner, remit, repo):
    """A branch on which the gate has not run yet, and would be red."""
    worktree = repo.worktree("breaking")
    worktree.commit("Break it", {"broken": ""})
    return remit.at(worktree)("mission", "open", "Break it")["mission_id"], worktree


def deliveries(remit, mission_id):
    return [(each["kind"], each["delivery"]) for each in remit("mission", "show", mission_id)["feedback"]]


def test_a_hooked_agent_hears_a_send_back_at_its_next_step_and_nobody_hears_it_again(remit, sent_back):
    mission_id, worktree = sent_back
    assert "Not delivered yet" in remit.text("mission", "show", mission_id)
    assert f"No agent has heard your note on {mission_id}" in remit.text("tray")
    assert NOTE in Claude(worktree.root).run("true").context
    assert remit("tray")["undelivered"] == []
    assert Claude(worktree.root).run("true").context == Claude(worktree.root, "two").run("true").context == ""
    north = remit.at(worktree).as_agent("coder")("north")
    assert (north["feedback"], "The owner sent back commit" in north["next_move"]) == ([], True)
    assert "Delivered to claude-one" in remit.text("mission", "show", mission_id)


def test_so_does_an_agent_of_any_other_program(sent_back, leave_again):
    for program in (Codex, Gemini, Cursor):
        agent = program(sent_back[1].root)
        assert [agent.edit("README.md").count(NOTE) for _ in range(2)] == [1, 0], program
        leave_again()


def test_an_agent_with_only_mcp_hears_it_once_in_north(sent_back):
    with connected(sent_back[1].root) as call:
        assert [[NOTE in each for each in call("north")["feedback"]] for _ in range(2)] == [[True], []]


def test_it_is_told_once_as_a_session_starts_or_a_turn_ends_and_a_late_hook_does_not_lose_it(sent_back, leave_again):
    claude = Claude(sent_back[1].root)
    for event in ("SessionStart", "Stop"):
        assert [claude.send(event).context.count(NOTE) for _ in range(2)] == [1, 0], event
        leave_again()
    for event, checks_in_time in product(("SessionStart", "PreToolUse", "Stop"), (0, 1)):
        claude.send(event, in_time=partial(next, iter([True] * checks_in_time), False))
        assert NOTE in claude.run("true").context, (event, checks_in_time)
        leave_again()


def test_north_tells_an_agent_once_and_a_person_uses_nothing_up(remit, sent_back):
    person = remit.at(sent_back[1])
    assert NOTE in person.text("north")
    assert NOTE in person.as_agent("coder").text("north")
    assert NOTE not in person.as_agent("coder").text("north")
    assert Claude(sent_back[1].root).run("true").context == ""


def test_agents_elsewhere_and_a_sub_agent_that_only_looks_do_not_use_it_up(remit, repo, sent_back, tmp_path):
    other = Repository.create(tmp_path / "other", SHOP | {"OTHER": ""}, "rounding")
    for elsewhere in (repo, other, repo.worktree("rounding-more")):
        assert Claude(elsewhere.root, elsewhere.root.name).run("true").context == ""
        assert remit.at(elsewhere).as_agent("coder")("north")["feedback"] == []
    parent = Claude(sent_back[1].root)
    parent.send("PreToolUse", in_time=lambda: False)
    assert parent.child("a1").run("true").context == ""
    assert NOTE in parent.child("a1").edit("README.md").context


def test_it_follows_a_renamed_branch(remit, sent_back):
    worktree = sent_back[1]
    worktree.git("branch", "-m", "half-up")
    worktree.git("branch", "-m", "fix/rounding")
    assert NOTE in remit.at(worktree).text("north")
    assert [Claude(worktree.root).run("true").context.count(NOTE) for _ in range(2)] == [1, 0]


def test_a_long_note_is_cut_to_each_budget_and_says_where_the_rest_is(remit, owner, offered):
    mission_id, worktree = offered
    owner.send_back(mission_id, "Начните заново. " * 5_000 + "The end.")
    north, heard = remit.at(worktree)("north"), Claude(worktree.root).run("true").context
    assert json_tokens(north) <= 2_000
    assert len(heard) <= 6_000
    assert all(f"cut short. `remit mission show {mission_id}`" in each for each in (heard, *north["feedback"]))
    assert "The end." in remit.text("mission", "show", mission_id)


def test_the_owners_words_outlast_a_newer_commit_but_not_a_newer_candidate(remit, sent_back):
    mission_id, worktree = sent_back
    worktree.commit("More", {"more": ""})
    assert "The branch has moved since" in remit.at(worktree).text("north")
    remit("mission", "gate", mission_id)
    assert Claude(worktree.root).run("true").context == ""
    assert deliveries(remit, mission_id) == [("sent_back", "outdated")]


def test_an_ended_missions_feedback_is_told_to_nobody(remit, sent_back):
    remit("mission", "archive", sent_back[0])
    assert Claude(sent_back[1].root).run("true").context == ""
    assert deliveries(remit, sent_back[0]) == [("sent_back", "outdated")]


def test_an_agent_that_only_gates_hears_it_there_and_the_same_work_is_marked(remit, sent_back):
    mission_id, worktree = sent_back
    gated = remit.at(worktree).as_agent("coder")("mission", "gate", mission_id)
    assert [NOTE in each for each in gated["feedback"]] == [True]
    assert [each["kind"] for each in gated["candidate"]["warnings"]] == ["came_back_unchanged"]
    worktree.commit("Nothing")
    assert "has come back unchanged. Its files are those of" in remit.text("mission", "gate", mission_id)
    worktree.commit("Something", {"more": ""})
    assert "warnings" not in remit("mission", "gate", mission_id)["candidate"]


def test_a_conflict_that_is_sent_back_names_the_target_and_the_files_with_no_note(repo, owner, offered):
    repo.commit("Meanwhile", {"shop/prices.py": "def discount(price, percent):\n    return 1\n"})
    owner.send_back(offered[0], "")
    heard = Claude(offered[1].root).run("true").context
    assert all(said in heard for said in ("conflicts with `trunk`", "\nshop/prices.py\n", "Merge `trunk` into"))


def test_a_red_gate_reaches_the_next_agent_and_north_does_not_ask_for_the_same_gate_again(remit, broken):
    mission_id, worktree = broken
    remit.refused("mission", "gate", mission_id)
    worktree.git("pack-refs", "--all")
    assert "2 tests failed" in Claude(worktree.root).run("true").context
    assert "Mend what fails" in remit.at(worktree)("north")["next_move"]
    worktree.commit("Mend it", {"broken": None, "mended": ""})
    assert remit.at(worktree)("north")["next_move"].startswith("When the work is committed")


def test_a_newer_commit_outdates_a_red_gate_whether_or_not_refs_are_packed(remit, broken):
    mission_id, worktree = broken
    remit.refused("mission", "gate", mission_id)
    worktree.commit("Mend it", {"broken": None})
    assert Claude(worktree.root).run("true").context == ""
    worktree.git("pack-refs", "--all")
    assert Claude(worktree.root).run("true").context == ""
    assert deliveries(remit, mission_id) == [("red_gate", "outdated")]


def test_an_agent_whose_own_shell_ran_the_red_gate_is_not_told_but_the_next_one_is(remit, broken):
    mission_id, worktree = broken
    claude = Claude(worktree.root, pid=os.getpid())
    claude.run("true")
    shell = remit.at(worktree).with_env(AI_AGENT="1").start("--json", "mission", "gate", mission_id)
    assert json.loads(shell.communicate()[0])["refused"] == "gate_failed"
    assert claude.run("true").context == claude.send("Stop").context == ""
    assert "2 tests failed" in Claude(worktree.root, "two").run("true").context
