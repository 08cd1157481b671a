"""The checks before a spend, what follows each try, red-first, and the judge."""

import pytest
from msgspec.structs import replace

from remit.domain.attempts import gate_checks, opinions, tries
from remit.domain.attempts.events import Hold, Opinion, Resumption
from remit.domain.attempts.gate_checks import AttemptBase
from remit.domain.blocks.events import Shape
from remit.domain.blocks.state import Block, BlockState
from remit.domain.delegation.packet import PACKET_HEADING
from remit.domain.delegation.state import delegation_of
from remit.domain.gates import Gate, GateResult, GateRun
from remit.domain.missions.letters import Decision, Draft, Phase, Reason
from remit.domain.proofs.decide import Known
from remit.domain.refusals import Code, Refusal
from remit.domain.runs.events import RunStatus
from remit.domain.runs.state import RunEnding
from tests.support.attempts import (
    ALMOST_AN_HOUR_ON,
    AN_HOUR_ON,
    CRITIC,
    FIXER,
    JUDGE,
    NOW,
    attempt,
    candidate,
    mission,
    queued,
)
from tests.support.delegations import TEN, TWO, debriefed, delegated

CHARTER = mission(report_id="rep_1")
BLOCK = Block("blk_1", "brn_1", "till", BlockState.RATIFIED, Shape(("lib",)))
BASE = AttemptBase(CHARTER, FIXER, None, BLOCK, "/shop", Gate("make test"), "start", "fork")


def check(result):
    return gate_run(result, f"It was {result}.")


def gate_run(result, output="1 failed"):
    return GateRun("make test", "c1", "tree", GateResult(result), 1, "hash", output, NOW, NOW)


def hold_when(unchanged, broken=None, base=BASE):
    return gate_checks.gate_hold(base, check(unchanged), lambda block: {BLOCK: check(broken)}[block])


@pytest.mark.parametrize(
    ("results", "code", "cause", "remedy"),
    [
        (["unrunnable"], "gate_unrunnable", "could not run.", "--setup"),
        (["red"], "base_red", "is red before any change.", "Make it green"),
        (["green", "green"], "gate_blind", "stays green when the sources of till are broken.", "a test"),
    ],
)
def test_nothing_is_spent_on_a_gate_that_cannot_prove_a_fix(results, code, cause, remedy):
    hold = hold_when(*results)
    assert hold == Hold(code, f"The gate `make test` {cause}", hold.next_move, f"It was {results[-1]}.", BASE.grounds)
    assert remedy in hold.next_move


@pytest.mark.parametrize("broken", ["red", "unrunnable"])
def test_a_charter_starts_when_its_gate_notices_broken_sources(broken):
    assert hold_when("green", broken) is None


@pytest.mark.parametrize("base", [replace(BASE, mission=mission()), replace(BASE, block=None)])
def test_only_a_charters_block_is_broken_on_purpose(base):
    assert hold_when("green", "green", base) is None


def test_a_hold_has_new_grounds_when_the_target_the_gate_or_the_block_changes():
    changes = ({"fork_point": "later"}, {"gate": Gate("true")}, {"block": replace(BLOCK, shape=Shape(("bin",)))})
    assert BASE.grounds not in {replace(BASE, **change).grounds for change in changes}
    assert BASE.grounds == replace(BASE, start="more work").grounds


def test_a_refusal_before_any_spend_becomes_a_hold_with_its_output():
    refusal = Refusal(Code.GATE_UNRUNNABLE, "No.", "Mend it.", output_tail="not found")
    assert Hold.of(refusal, "grounds") == Hold(Code.GATE_UNRUNNABLE, "No.", "Mend it.", "not found", "grounds")
    assert Hold.of(Refusal(Code.UNKNOWN_RUNNER, "No.", "Add it.")).output_tail == ""


@pytest.mark.parametrize(
    ("tracked", "broken"),
    [
        (["lib/a.py", "lib/notes.md", "lib/test_a.py", "bin/b.py"], ["lib/a.py"]),
        (["lib/notes.md", "lib/test_a.py"], ["lib/notes.md"]),
        (["lib/test_a.py", "bin/b.py"], ["lib/test_a.py"]),
    ],
)
def test_a_blocks_sources_are_broken_and_its_tests_only_if_it_has_nothing_else(tracked, broken):
    assert gate_checks.files_to_break(BLOCK, tracked) == broken


@pytest.mark.parametrize(
    ("result", "now", "on_purpose", "afresh", "reused"),
    [
        ("green", AN_HOUR_ON, False, True, True),
        ("red", AN_HOUR_ON, True, True, True),
        ("unrunnable", AN_HOUR_ON, True, False, False),
        ("red", ALMOST_AN_HOUR_ON, False, False, True),
        ("red", AN_HOUR_ON, False, False, False),
        ("red", NOW, False, True, False),
    ],
)
def test_a_failure_that_may_be_the_machines_fault_is_remembered_for_an_hour(result, now, on_purpose, afresh, reused):
    known = Known(check(result), NOW, ())
    assert gate_checks.is_reusable(known, now, broken_on_purpose=on_purpose, afresh=afresh) == reused


@pytest.mark.parametrize("results", [["interrupted"], ["green", "interrupted"]])
def test_an_interrupted_check_starts_nothing_and_is_no_ground_to_wait(results):
    hold = hold_when(*results)
    assert (hold.code, hold.grounds) == ("gate_interrupted", None)


@pytest.mark.parametrize("result", ["unrunnable", "interrupted"])
def test_a_gate_with_no_verdict_on_a_try_holds_the_mission_and_fails_nobody(result):
    ending, hold = tries.gate_failure(gate_run(result)), tries.gate_hold("msn_1", gate_run(result))
    assert (ending.status, tries.outcome_of(ending), hold.code) == ("cancelled", None, f"gate_{result}")
    assert tries.gate_hold("msn_1", gate_run("red")) is None


def test_a_runner_gets_its_missions_own_packet_until_that_is_graded_or_expires():
    given = delegated(prompt_markdown=f"{PACKET_HEADING} dlg_1\nFix a")
    assert tries.serves_a_runner(delegation_of([given]), TEN)
    assert not tries.serves_a_runner(delegation_of([given]), TWO)
    assert not tries.serves_a_runner(delegation_of([given, debriefed(given, "a")]), TEN)


@pytest.mark.parametrize("preface", ["", "The report says so.\n"])
def test_a_packet_without_its_task_serves_a_runner_only_after_a_charters_preface(preface):
    given = delegated(prompt_markdown=f"{preface}{PACKET_HEADING} dlg_1\n")
    assert tries.preface_of(given.packet) == preface
    assert tries.serves_a_runner(delegation_of([given]), TEN) == bool(preface)


def red_first(paths=("a.py", "test_a.py"), diff="", base="green", with_tests="red", of=CHARTER):
    def with_only(tests):
        assert tests == ["test_a.py"]
        return GateResult(with_tests)

    return gate_checks.red_first(of, paths, lambda: diff, lambda: GateResult(base), with_only)


def test_a_charters_fix_is_proven_when_its_test_alone_turns_a_green_base_red():
    assert red_first() == "proven"
    assert red_first(of=mission()) is None


@pytest.mark.parametrize(
    "doubt", [{"base": "red"}, {"with_tests": "green"}, {"with_tests": "unrunnable"}, {"paths": ["test_a.py"]}]
)
def test_anything_less_is_not_proven(doubt):
    assert red_first(**doubt) == "not_proven"


def test_a_test_inside_the_source_file_is_told_from_no_test():
    assert red_first(["a.rs"], diff=" fn a() {}\n+    #[test]\n") == "inseparable"
    assert red_first(["a.rs"], diff="-    #[test]\n+fn a() {}\n") == "no_test"


def test_a_try_that_changed_a_fenced_path_fails_and_names_it():
    remark = "fixer changed what it must not touch: keys/a, keys/b."
    failure = RunEnding(RunStatus.FAILURE, remark=remark, reason=Reason.BREACH)
    assert tries.breach("fixer", ["keys/b", "a.py", "keys/a"], ["keys"]) == failure
    assert tries.breach("fixer", ["a.py"], ["keys"]) is None


def test_a_retry_may_find_its_work_done_but_work_that_was_sent_back_must_change():
    nothing = RunEnding(RunStatus.FAILURE, remark="fixer changed nothing.", reason=Reason.NO_CHANGE)
    retried, sent_back = (
        tries.tree_to_change(mission(phase), "tree", None, sent_back=True) for phase in ("judging", "executing")
    )
    assert tries.no_change("fixer", candidate(), retried) is None
    assert tries.no_change("fixer", candidate(), sent_back) == nothing
    assert tries.no_change("fixer", candidate(), "older tree") is None
    assert tries.no_change("fixer", replace(candidate(), paths=()), retried) == nothing
    assert (
        tries.tree_to_change(mission("executing"), "tree", Resumption(tree="older tree"), sent_back=False)
        == "older tree"
    )


def test_a_red_gate_goes_back_to_the_agent_with_its_output():
    remark = "The gate `make test` is red.\n1 failed"
    failure = RunEnding(RunStatus.VERIFY_FAILED, remark=remark, reason=Reason.GATE_FAILED)
    assert tries.gate_failure(gate_run("red")) == failure
    assert tries.gate_failure(gate_run("green")) is None
    assert tries.next_try_letter(mission("gate"), "fixer") == Draft(Phase.EXECUTING, "fixer")
    assert tries.next_try_letter(mission("merge_wait"), "fixer") is None


def test_an_agent_is_not_blamed_for_a_worktree_that_vanished():
    failed, succeeded = RunEnding(RunStatus.FAILURE), RunEnding(RunStatus.SUCCESS)
    abandoned = RunEnding(RunStatus.CANCELLED, remark="Its worktree vanished.", reason=Reason.ABANDONED)
    assert tries.last_ending(failed, vanished=True) == abandoned
    assert tries.last_ending(failed, vanished=False) == failed
    assert tries.last_ending(succeeded, vanished=True) == succeeded


@pytest.mark.parametrize(
    ("ending", "reason", "outcome"),
    [
        (RunEnding(RunStatus.TIMEOUT), "timeout", "failure"),
        (RunEnding(RunStatus.BUDGET), "budget", "failure"),
        (RunEnding(RunStatus.FAILURE), "agent_failed", "failure"),
        (RunEnding(RunStatus.FAILURE, reason=Reason.BREACH), "breach", "failure"),
        (RunEnding(RunStatus.CANCELLED), "cancelled", None),
    ],
)
def test_a_failure_has_its_reason_and_is_debriefed_unless_the_agent_was_stopped(ending, reason, outcome):
    assert (tries.reason_of(ending), tries.outcome_of(ending)) == (reason, outcome)


def test_a_success_is_debriefed_as_one():
    assert tries.outcome_of(RunEnding(RunStatus.SUCCESS)) == "success"


def abstains(cause):
    return Opinion("c1", "critic", Decision.CHANGE, f"The judge abstained: {cause}", abstained=True)


def to_judge(authors=("rnr_1",), **fields):
    return opinions.candidate_to_judge(attempt(queued(JUDGE)), mission("merge_wait", **fields), CRITIC, set(authors))


def test_a_judge_reads_anothers_work_and_never_its_own():
    assert to_judge() == candidate()
    assert to_judge(authors=["rnr_2"]) == to_judge(agent="critic") == abstains("it wrote this candidate.")


@pytest.mark.parametrize("waiting", [None, candidate("c2"), candidate(host="there")])
def test_a_judge_abstains_when_the_candidate_it_was_sent_for_is_not_here(waiting):
    assert to_judge(candidate=waiting) == abstains("the candidate is not here.")


def test_a_judge_is_given_the_task_and_the_diff_as_data():
    prompt = opinions.judge_prompt("Add it up", candidate(), "+ total")
    assert all(part in prompt for part in ("commit c1", "Add it up", "+ total", "`git diff base HEAD`"))
    assert "`git show HEAD`" in opinions.judge_prompt("Add it up", replace(candidate(), base=None), "")


@pytest.mark.parametrize(
    ("ending", "opinion"),
    [
        (RunEnding(RunStatus.SUCCESS, "REJECT: No test."), Opinion("c1", "critic", Decision.REJECT, "No test.")),
        (RunEnding(RunStatus.SUCCESS, "No\ntest.\nREJECT"), Opinion("c1", "critic", Decision.REJECT, "No test.")),
        (RunEnding(RunStatus.SUCCESS, "reject: No\ntest."), Opinion("c1", "critic", Decision.REJECT, "No test.")),
        (RunEnding(RunStatus.SUCCESS, '{"decision": "change"}'), Opinion("c1", "critic", Decision.CHANGE, "")),
        (RunEnding(RunStatus.SUCCESS, "So:\nCHANGE: REJECT 0."), Opinion("c1", "critic", Decision.CHANGE, "REJECT 0.")),
        (RunEnding(RunStatus.SUCCESS, '{"x":' + "[" * 100_000), abstains("its answer gave no single decision.")),
        (RunEnding(RunStatus.SUCCESS, "Hmm."), abstains("its answer gave no single decision.")),
        (RunEnding(RunStatus.TIMEOUT, "APPROVE", "Too slow."), abstains("its run ended as timeout. Too slow.")),
    ],
    ids=range(8),
)
def test_only_a_judge_that_finished_with_a_decision_has_an_opinion(ending, opinion):
    assert opinions.opinion_of("c1", "critic", ending) == opinion


@pytest.mark.parametrize(
    ("decision", "phase", "overridden"),
    [
        ("APPROVE", "landed", False),
        ("APPROVE", "failed", True),
        ("CHANGE", "landed", True),
        ("REJECT", "failed", False),
    ],
)
def test_the_owner_overrides_a_judge_by_deciding_the_other_way(decision, phase, overridden):
    assert Opinion("c1", "critic", Decision(decision), "").is_overridden_by(Phase(phase)) == overridden
