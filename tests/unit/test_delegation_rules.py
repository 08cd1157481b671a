"""Which events follow in a delegation's life."""

import pytest
from msgspec.structs import asdict, replace

from remit.domain.delegation import decide
from remit.domain.delegation.decide import LeftClaim
from remit.domain.delegation.events import Debriefed, Delegated, EvidenceAdded, Rebound, Withdrawn
from remit.domain.delegation.grades import Check, Seen
from remit.domain.delegation.grading import grade
from remit.domain.delegation.last_message import LastMessage
from remit.domain.delegation.learned_paths import Learned
from remit.domain.delegation.state import DelegationState, delegation_of, delegations_in, evolve
from remit.domain.home import Paused
from remit.domain.notes import ClaimKind
from remit.projections import Delegations, fold
from tests.support.delegations import NINE, ONE, TEN, TWO, a_baseline, a_packet, changed, debriefed, delegated
from tests.support.given import Given

GIVEN = delegated()
WAITING = delegated(expires_at=None)
GRADED = debriefed(GIVEN, "a")
REBOUND = Rebound("dlg_1", "brain", a_baseline("/own"), TWO, at=TEN)
RED, GREEN = Check("pytest", 1), Check("pytest", 0)
REFUTED = EvidenceAdded("dlg_1", "brain", RED, "failure", ["claim_contradicted"], at=ONE)


def given(*events):
    """For the rules that need the packet or the debrief, which `evolve` leaves out."""
    return Given(evolve, initial=delegation_of(events))


def debrief(*paths, claimed="success", said=None, subagent=None, grader="coder", at=TEN):
    seen = Seen(changed(*paths), claimed)
    return lambda state: decide.debrief(state, seen, said or LastMessage(), subagent, grader, at)


def test_a_packet_lives_for_four_hours_from_when_it_is_recorded():
    draft = decide.delegate(a_packet(expires_at=None), a_baseline(), "coder", "msn_1", waits=False)
    assert draft == GIVEN
    later = a_packet(created_at=TEN, expires_at=TWO)
    assert decide.redate(draft, TEN) == Delegated("dlg_1", "brain", later, a_baseline(), "coder", "msn_1", at=TEN)


def test_a_packet_that_waits_has_no_worktree_and_never_expires():
    state = evolve(None, decide.redate(decide.delegate(a_packet(), a_baseline(), None, None, waits=True), TEN))
    assert (state.worktree, state.expires_at, state.status_at("9999")) == (None, None, "live")


def test_a_delegation_expires_at_the_very_end_of_its_time_unless_it_was_graded():
    state = evolve(None, GIVEN)
    assert [state.status_at(TEN), state.status_at(ONE), evolve(state, GRADED).status_at(TWO)] == [
        "live",
        "expired",
        "graded",
    ]


def test_the_agents_start_binds_its_worktree_and_starts_the_four_hours_again():
    started = Given(evolve, WAITING).when(lambda state: decide.rebind(state, a_baseline("/own"), TEN))
    started.then(REBOUND)
    started.leaves(worktree="/own", expires_at=TWO, bound_at=TEN, created_at=NINE)


@pytest.mark.parametrize("live", [GIVEN, WAITING])
def test_a_withdrawn_delegation_expires_at_once(live):
    withdrawn = Given(evolve, live).when(lambda state: decide.withdraw(state, TEN))
    withdrawn.then(Withdrawn("dlg_1", "brain", at=TEN))
    withdrawn.leaves(expires_at=TEN)


def test_withdrawing_an_expired_or_graded_delegation_does_nothing():
    Given(evolve, GIVEN).when(lambda state: decide.withdraw(state, ONE)).then()
    Given(evolve, GIVEN, GRADED).when(lambda state: decide.withdraw(state, TEN)).then()


def test_a_missions_end_withdraws_only_a_packet_that_no_agent_started():
    Given(evolve, WAITING).when(lambda state: decide.withdraw_unstarted(state, TEN)).leaves(expires_at=TEN)
    Given(evolve, GIVEN).when(lambda state: decide.withdraw_unstarted(state, TEN)).then()


def test_a_debrief_records_the_grade_and_each_finding_once():
    said = LastMessage(deviations=("left",), findings=("found", " found ", " ", "more"))
    seen = Seen(changed("a", "x"), "success")
    report = "editor", "coder", ("left",), ("found", "more"), Learned(taught=("x",))
    event = Debriefed("dlg_1", "brain", seen, grade(GIVEN.packet, seen), *report, at=TEN)
    debriefing = given(GIVEN).when(debrief("a", "x", said=said, subagent="editor"))
    debriefing.then(event)
    debriefing.leaves(outcome="success", touched=("a", "x"), debriefed_at=TEN, bound_at=NINE)


def test_the_packets_sub_agent_did_the_work_unless_the_debrief_names_another():
    given(delegated(subagent="linter")).when(debrief("a")).leaves(subagent="linter")
    given(delegated(subagent="linter")).when(debrief("a", subagent="editor")).leaves(subagent="editor")


def test_a_late_debrief_is_graded_with_a_caveat():
    given(GIVEN).when(debrief("a", at=ONE)).leaves(verdict="stayed", caveats=("outcome_unverified", "expired"))
    given(GIVEN, REBOUND).when(debrief("a", at=ONE)).leaves(caveats=("outcome_unverified",))


def test_failed_work_teaches_the_ranker_nothing():
    assert debrief("x", claimed="failure")(delegation_of([GIVEN])).learned == Learned()


@pytest.mark.parametrize("again", [debrief("a"), lambda state: decide.rebind(state, a_baseline(), ONE)])
def test_a_delegation_has_one_outcome(again):
    evidence = {"delegation_id": "dlg_1", "debriefed_at": TEN, "verdict": "stayed"}
    given(GIVEN, GRADED).when(again).refuses("already_debriefed", **evidence)


def test_findings_are_the_sub_agents_claims_and_the_lesson_is_the_graders():
    event = replace(debriefed(GIVEN, "b", "x"), findings=("found",))
    lesson = "Work on “Fix a” also changed x, which its packet had not predicted."
    assert decide.claims_left(GIVEN.packet, event) == [
        LeftClaim("found", "editor", "code", ("b", "x")),
        LeftClaim(lesson, "coder", "process", ("a",)),
    ]
    assert decide.claims_left(GIVEN.packet, replace(event, grader=None))[-1].author == "grader"


def test_a_clean_silent_run_leaves_no_claim_and_a_finding_of_no_change_is_about_the_expected_files():
    assert decide.claims_left(GIVEN.packet, GRADED) == []
    [claim] = decide.claims_left(GIVEN.packet, replace(debriefed(GIVEN), findings=("found",)))
    assert claim.paths == ("a",)


def test_a_debrief_cites_each_stored_claim_once():
    stored = {"Found": "clm_1", "found": "clm_1", "more": "clm_2"}
    ids = {LeftClaim(text, None, ClaimKind.CODE, ()): name for text, name in stored.items()}
    event = replace(GRADED, learned=Learned(taught=("x",)))
    assert decide.cite_claims(event, ids).learned == Learned(("clm_1", "clm_2"), None, ("x",))
    ids[LeftClaim("lesson", None, ClaimKind.PROCESS, ())] = "clm_3"
    assert decide.cite_claims(event, ids).learned == Learned(("clm_1", "clm_2"), "clm_3", ("x",))


def gate(check):
    return lambda state: decide.add_evidence(state, check, ONE)


def test_a_red_gate_refutes_a_success_and_a_green_one_bears_it_out_again():
    given(GIVEN, GRADED).when(gate(RED)).then(REFUTED)
    given(GIVEN, GRADED, REFUTED).when(gate(GREEN)).leaves(outcome="success", caveats=())


def test_a_gate_adds_nothing_before_the_debrief_or_when_it_repeats_the_latest_evidence():
    given(GIVEN).when(gate(RED)).then()
    given(GIVEN, debriefed(GIVEN, "a", checks=[GREEN, GREEN]), REFUTED).when(gate(RED)).then()


def test_a_report_for_another_delegation_is_refused():
    for named in (None, "dlg_", "dlg_1"):
        decide.require_own_report(evolve(None, GIVEN), LastMessage(named))
    other = given(GIVEN).when(lambda state: decide.require_own_report(state, LastMessage("dlg_2")))
    other.refuses("report_mismatch", delegation_id="dlg_1", report_id="dlg_2")


def test_a_worktree_of_another_brain_is_refused():
    decide.require_same_brain(delegation_of([GIVEN]), "brain", "/own")
    other = given(GIVEN).when(lambda state: decide.require_same_brain(state, "other", "/blog"))
    other.refuses("brain_mismatch", brain="shop", worktree="/blog")


def test_a_debrief_with_no_id_means_the_only_live_delegation_here_or_else_in_the_brain():
    waiting, here = evolve(None, delegated(delegation_id="dlg_0", expires_at=None)), evolve(None, GIVEN)
    there = replace(here, delegation_id="dlg_2", worktree="/own")
    assert decide.only_live([waiting, here, there], "/own") == "dlg_2"
    assert decide.only_live([waiting, here], "/own") == "dlg_1"
    Given(evolve).when(lambda _: decide.only_live([waiting], "/own")).refuses("unknown_delegation")
    Given(evolve).when(lambda _: decide.only_live([here, there], "/x")).refuses(
        "ambiguous_id", matches=["dlg_1", "dlg_2"]
    )


def test_a_whole_delegation_has_its_last_baseline_and_all_its_evidence():
    whole = delegation_of([GIVEN, REBOUND, debriefed(GIVEN, "a", checks=[GREEN]), REFUTED])
    assert (whole.packet, whole.baseline.root, whole.rebound) == (GIVEN.packet, "/own", True)
    record = whole.debriefed
    assert (record.seen.checks, record.grade.outcome, record.grade.caveats) == (
        (GREEN, RED),
        "failure",
        REFUTED.caveats,
    )
    fresh = delegation_of([GIVEN])
    assert (fresh.baseline.root, fresh.worktree, fresh.rebound, fresh.debriefed) == ("/shop", "/shop", False, None)


def test_the_listing_holds_the_same_state_with_its_positions_and_no_packet():
    [row] = fold(Delegations, [GIVEN, REBOUND, debriefed(GIVEN, "a", worktree="/third"), REFUTED]).latest("brain")
    made = "dlg_1", "brain", "Fix a", "coder", "editor", "msn_1", NINE, "/third", TWO, TEN
    state = DelegationState(*made, TEN, "stayed", "failure", ("claim_contradicted",), ("a",))
    assert asdict(row) == asdict(state) | {"position": 1, "bound_position": 2, "debriefed_position": 3}


OTHER = delegated(delegation_id="dlg_2")


@pytest.mark.parametrize(
    "events", [[], [GIVEN, OTHER], [GIVEN, debriefed(OTHER, "x")], [GRADED], [GIVEN, GIVEN], [GIVEN, "event"], GIVEN]
)
def test_anything_but_the_events_of_one_delegation_is_refused(events):
    Given(evolve).when(lambda _: delegation_of(events)).refuses("invalid_input")


def test_the_delegations_in_a_log_each_keep_their_own_debrief():
    second = debriefed(OTHER, "x")
    found = delegations_in(iter([GIVEN, Paused(None, at=NINE), OTHER, second, GRADED]))
    assert [(each.delegated, each.debriefed) for each in found] == [(GIVEN, GRADED), (OTHER, second)]
