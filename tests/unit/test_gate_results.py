import pytest
from msgspec.structs import replace

from remit.domain.delegation.grades import Check
from remit.domain.delegation.state import evolve
from remit.domain.gates import REFUSAL_TAIL_CHARACTERS, Gate, gate_refusal, require_gate
from remit.domain.missions import candidates
from remit.domain.missions.events import GateRan
from remit.domain.missions.letters import GateEvidence, RedFirst, Work
from remit.domain.refusals import Refusal
from tests.support.delegations import debriefed, delegated
from tests.support.missions import EARLIER, IDS, NOW, block, candidate, gate_run, mission_in

WORK = Work("c2", "t", None, "fix", "host", "/x", (), ())
BLOCKS = API, WEB = [block("api"), block("web")]


def graded_at(delegation_id, head):
    event = debriefed(delegated(), "a")
    return replace(event, delegation_id=delegation_id, seen=replace(event.seen, head=head))


def gating(result, red_first=None):
    examined = candidates.ExaminedCommit(WORK, API, Gate("make test"))
    return lambda mission: candidates.record_gate(mission, examined, gate_run(result), "coder", red_first, NOW)


@pytest.mark.parametrize("phase", ["judging", "review", "merge_wait"])
def test_a_green_gate_makes_the_commit_the_candidate(phase):
    made = candidate("c2", command="make test", output_hash="h2", finished_at=NOW, red_first=RedFirst.PROVEN)
    mission_in(phase).when(gating("green", RedFirst.PROVEN)).leaves(
        phase="merge_wait", candidate=made, block_id="sb_api", branch="fix", agent="coder", updated_at=NOW
    )


@pytest.mark.parametrize(("before", "after"), [("executing", "gate"), ("gate", "gate"), ("review", "executing")])
def test_a_red_gate_is_a_letter_with_its_evidence(before, after):
    ran, posted = gating("red")(mission_in(before).state)
    assert ran == GateRan(*IDS, gate_run("red"), "coder", at=NOW)
    assert posted.letter.phase == after
    assert posted.letter.gate == GateEvidence("make test", 1, "h2", EARLIER, NOW, reported=False)


@pytest.mark.parametrize(("phase", "result"), [("merge_wait", "red"), ("executing", "unrunnable")])
def test_a_red_gate_leaves_a_candidate_waiting_and_one_that_could_not_run_moves_nothing(phase, result):
    mission_in(phase).when(gating(result)).then(GateRan(*IDS, gate_run(result), "coder", at=NOW))


def test_a_gate_on_a_commit_of_no_block_makes_a_candidate_and_archives_nothing():
    examined, green = candidates.ExaminedCommit(WORK, None, None), gate_run("green")
    mission_in("gate").when(lambda mission: candidates.record_gate(mission, examined, green, None, None, NOW)).leaves(
        phase="merge_wait", block_id=None, archived=False
    )


def test_a_gate_is_not_recorded_on_a_mission_that_ended_meanwhile():
    mission_in("failed").when(gating("unrunnable")).refuses("invalid_transition")


def test_only_committed_work_is_gated():
    dirty = [f"{number:02}.py" for number in range(30)]
    mission_in("gate").when(lambda _: candidates.check_committed("/x", []) or []).then()
    mission_in("gate").when(lambda _: candidates.check_committed("/x", set(dirty))).refuses(
        "worktree_dirty", paths=dirty[:20]
    )


@pytest.mark.parametrize(
    ("paths", "block_id", "declared", "chosen", "versions"),
    [
        (["web/a.js"], "sb_api", False, WEB, [WEB]),
        (["web/a.js"], "sb_api", True, API, [API, WEB]),
        (["api/a.py", "web/a.js", "web/b.js"], None, False, WEB, [WEB, API]),
        (["README"], "sb_web", False, WEB, [WEB]),
        (["README"], None, False, None, []),
    ],
)
def test_the_diff_decides_the_block_unless_one_was_declared(paths, block_id, declared, chosen, versions):
    found = candidates.blocks_gated(BLOCKS, paths, block_id, declared=declared)
    assert found == (chosen, tuple(each.version for each in versions))


@pytest.mark.parametrize(
    ("result", "own", "checked"),
    [("red", "dlg_2", ["dlg_1", "dlg_2"]), ("green", None, ["dlg_1"]), ("unrunnable", "dlg_2", [])],
)
def test_a_gate_that_ran_is_evidence_for_the_delegations_in_its_commit(result, own, checked):
    mission = mission_in("gate", delegation_id=own).state
    debriefs = [graded_at("dlg_1", "c1"), graded_at("dlg_3", "elsewhere"), None]
    assert candidates.delegations_checked(mission, gate_run(result), debriefs, {"c1", "c2"}) == checked


@pytest.mark.parametrize(
    ("worktree", "touched", "held"),
    [
        ("/x", ("a",), True),
        ("/x", ("a", "b"), True),
        ("/x", ("a", "c"), False),
        ("/x", (), False),
        ("/y", ("a",), False),
    ],
)
def test_a_commit_holds_only_work_that_was_graded_in_its_worktree_and_on_its_paths(worktree, touched, held):
    state = replace(evolve(None, delegated()), worktree=worktree, touched=touched)
    assert candidates.graded_within(replace(WORK, paths=("a", "b")), "/x", [state]) == ["dlg_1"] * held


@pytest.mark.parametrize(("result", "code"), [("red", "gate_failed"), ("unrunnable", "gate_unrunnable")])
def test_a_refusal_and_a_check_hold_the_end_of_the_gates_output(result, code):
    end = "x" * REFUSAL_TAIL_CHARACTERS
    run = replace(gate_run(result), output_tail=f"start{end}")
    refusal = gate_refusal(run, mission_id="msn_1")
    said = {"command": "make test", "exit_status": run.exit_status, "commit": "c2", "output_tail": end}
    assert (refusal.code, refusal.evidence) == (code, {"mission_id": "msn_1", **said})
    assert candidates.check_of(run) == Check("make test", run.exit_status, "h2", end)


def test_with_no_gate_nothing_is_proven():
    assert require_gate(Gate("true")) == Gate("true")
    with pytest.raises(Refusal) as raised:
        require_gate(None)
    assert raised.value.code == "no_gate_derivable"
