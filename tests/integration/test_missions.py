import re

import pytest

from tests.support.owner import Owner
from tests.support.repository import SHOP, Repository

GATE = "grep -q fixed billing/invoice.py || { echo 'still broken'; exit 3; }"
FIX = {"billing/invoice.py": "fixed = True\n"}


@pytest.fixture
def branch(remit, repo):
    remit("brain", "set", "--gate", GATE)
    return repo.worktree("fix")


@pytest.fixture
def agent(remit, branch):
    return remit.at(branch).as_agent("fixer")


@pytest.fixture
def mission(agent):
    return agent("mission", "open", "Mend it")["mission_id"]


def block_named(remit, name):
    return next(block["block_id"] for block in remit("block", "list")["blocks"] if block["name"] == name)


def test_each_letter_names_the_one_before_it(remit):
    opened = remit("mission", "open", "Round prices")
    assert re.fullmatch("msn_[0-9a-f]{12}", opened["mission_id"])
    remit("mission", "post", opened["mission_id"][:9], "--phase", "executing", "--note", "Begun")
    shown = remit("mission", "show", opened["mission_id"])
    assert [(x["phase"], x["prev_letter_id"]) for x in shown["letters"]] == [
        ("judging", None),
        ("executing", opened["letter_id"]),
    ]


def test_people_read_who_opened_a_mission_and_what_became_of_each_file(remit, repo):
    mission_id = remit.at(work := repo.worktree("work"))("mission", "open", "Move it")["mission_id"]
    work.git("mv", "shop/cart.py", "basket.py")
    (work.root / "README.md").chmod(0o755)
    work.commit("Move it")
    said = " ".join(remit.text("mission", "show", mission_id).split())
    assert "opened by a command" in said
    assert "renamed +0 -0 shop/cart.py → basket.py" in said
    assert "README.md (mode 100644 → 100755)" in said


def test_a_letter_on_an_old_head_is_stale_unless_it_is_the_same_letter_again(remit):
    opened = remit("mission", "open", "Round prices")
    post = ("mission", "post", opened["mission_id"], "--prev", opened["letter_id"], "--phase")
    first = remit(*post, "executing")
    assert remit(*post, "executing") == first | {"deduped": True}
    refusal = remit.refused(*post, "review")
    assert (refusal["refused"], refusal["evidence"]["head"]) == ("stale_head", first["letter_id"])


@pytest.mark.parametrize(("phase", "code"), [("merge_wait", "invalid_phase"), ("landed", "human_gesture_required")])
def test_no_letter_reaches_the_last_steps_by_saying_so(agent, mission, phase, code):
    assert agent.refused("mission", "post", mission, "--phase", phase)["refused"] == code


def test_the_block_follows_from_the_flag_the_packet_or_the_title(remit):
    billing = block_named(remit, "billing")
    packet = remit("delegate", "Change it", "--path", "billing/invoice.py")["delegation_id"]
    for words in (["X", "--block", billing[:8]], ["X", "--delegation", packet], ["Fix billing"], ["render_invoice"]):
        assert remit("mission", "open", *words)["block_id"] == billing
    assert remit.refused("mission", "open", "X", "--block", "sb_nope")["refused"] == "unknown_block"


def test_a_branch_has_one_open_mission_and_the_target_any_number(remit, agent, mission):
    again = agent("mission", "open", "Another")
    assert (again["mission_id"], again["existing"]) == (mission, True)
    assert remit("mission", "open", "One")["mission_id"] != remit("mission", "open", "Two")["mission_id"]
    agent("mission", "post", mission, "--phase", "failed")
    assert agent("mission", "open", "Another")["mission_id"] != mission


def test_a_mission_cannot_be_gated_on_another_missions_branch(remit, agent, branch, mission):
    branch.commit("Fix", FIX)
    other = remit("mission", "open", "Other")["mission_id"]
    assert agent.refused("mission", "gate", other)["refused"] == "branch_taken"


def test_a_green_gate_makes_a_candidate_in_the_block_of_its_diff_and_rings_the_bell(remit, agent, branch, mission):
    commit = branch.commit("Fix", FIX | {"tests/test_a.py": "", "tests/test_b.py": ""})
    gated = agent("mission", "gate", mission)
    candidate = gated["candidate"]
    assert (gated["phase"], gated["block_id"]) == ("merge_wait", block_named(remit, "billing"))
    assert (candidate["commit"], candidate["command"], candidate["reported"]) == (commit, GATE, False)
    assert len(candidate["block_versions"]) == 2
    assert remit("board")["bell"] == remit("north")["bell"] == 1


def test_a_landed_mission_shows_its_receipt(app, repo, agent, branch, mission):
    branch.commit("Fix", FIX)
    agent("mission", "gate", mission)
    assert agent("mission", "show", mission)["receipt"] is None
    Owner(app).land(mission)
    receipt = agent("mission", "show", mission)["receipt"]
    assert (receipt["landed_commit"], receipt["origin"]) == (repo.head, "human-ui")
    assert f"merged into trunk as {repo.head[:12]}" in agent.text("mission", "show", mission)


def test_a_red_gate_is_refused_with_the_end_of_its_output(agent, mission):
    refusal = agent.refused("mission", "gate", mission)
    assert (refusal["refused"], refusal["evidence"]["exit_status"]) == ("gate_failed", 3)
    assert "still broken" in refusal["evidence"]["output_tail"]
    assert agent("mission", "show", mission)["letters"][-1]["gate"]["exit_status"] == 3


def test_uncommitted_work_is_not_gated(agent, branch, mission):
    branch.write(FIX)
    assert agent.refused("mission", "gate", mission)["evidence"]["paths"] == ["billing/invoice.py"]


def test_an_agent_replaces_a_candidate_but_cannot_silence_it(agent, branch, mission):
    branch.commit("Fix", FIX)
    agent("mission", "gate", mission)
    newer = branch.commit("Polish", {"README.md": "Better"})
    agent("mission", "gate", mission)
    branch.commit("Break", {"billing/invoice.py": ""})
    for attempt in (["gate"], ["archive"], ["post", "--phase", "failed"], ["post", "--phase", "executing"]):
        agent.refused("mission", *attempt, mission)
    assert (agent("mission", "show", mission)["candidate"]["commit"], agent("board")["bell"]) == (newer, 1)


def test_a_candidate_is_not_replaced_by_a_commit_that_holds_no_work(remit, repo, agent, branch, mission):
    remit("brain", "set", "--gate", "true")
    commit = branch.commit("Fix", FIX)
    agent("mission", "gate", mission)
    branch.git("reset", "-q", "--hard", repo.head)
    assert agent.refused("mission", "gate", mission)["refused"] == "invalid_transition"
    assert agent("mission", "show", mission)["candidate"]["commit"] == commit


def test_opening_a_branchs_mission_again_keeps_the_block_and_packet_that_it_names(remit, agent, mission):
    packet = agent("delegate", "Round the discount")["delegation_id"]
    agent("mission", "open", "Another", "--block", "billing", "--delegation", packet)
    shown = agent("mission", "show", mission)
    assert (shown["title"], shown["delegation_id"]) == ("Mend it", packet)
    assert (shown["block_id"], shown["block_declared"]) == (block_named(remit, "billing"), True)


def test_a_gate_adds_its_evidence_to_an_outcome_that_was_already_debriefed(agent, branch):
    packet = agent("delegate", "Mend render_invoice")["delegation_id"]
    branch.commit("Fix", FIX)
    assert "outcome_unverified" in agent("debrief", packet, "--outcome", "success")["caveats"]
    agent("mission", "gate", agent("mission", "open", "Mend it")["mission_id"])
    calibration = agent("calibration")
    assert (calibration["rows"], calibration["trusted"]["rows"]) == (1, 1)


def test_a_failure_stays_on_the_board_until_it_is_archived(agent, mission):
    agent("mission", "post", mission, "--phase", "failed")
    position = agent("log", "head")["position"]
    agent("mission", "archive", mission)
    board = agent("board")
    assert (board["missions"], board["archived"]) == ([], 1)
    assert [each["phase"] for each in agent("board", "--at", position)["missions"]] == ["failed"]


def test_another_brain_sees_a_mission_only_on_asking_and_cannot_write_to_it(remit, mission, tmp_path):
    other = remit.at(Repository.create(tmp_path / "other", SHOP))
    assert other("board")["missions"] == []
    assert [each["brain"] for each in other("board", "--all-brains")["missions"]] == ["shop"]
    assert other.refused("mission", "post", mission, "--phase", "failed")["refused"] == "brain_mismatch"


def test_a_title_cannot_drive_the_terminal_or_leak_a_token(remit):
    remit("mission", "open", "\x1b[2J[bold]Fix ghp_" + "a" * 36)
    assert "\\x1b[2J[bold]Fix [masked]" in remit.text("board")
