"""An attempt's way from the queue to its end."""

import pytest
from msgspec.structs import replace

from remit.domain.attempts import decide
from remit.domain.attempts.events import (
    AttemptClaimed,
    AttemptEnded,
    AttemptQueued,
    CandidateJudged,
    MissionHeld,
    Opinion,
)
from remit.domain.attempts.leftovers import Leftovers
from remit.domain.attempts.plan import HoldBack, Start
from remit.domain.attempts.state import Attempt, Due, Held, evolve, evolve_due, evolve_held, is_busy, may_go_on
from remit.domain.callers import Caller
from remit.domain.chain import EMPTY
from remit.domain.missions.events import LetterPosted, MissionOpened, Opener
from remit.domain.missions.letters import Capability, Decision, Draft, Letter, Phase, Reason
from remit.domain.refusals import Code, Refusal
from remit.domain.runs.events import RunSetting
from remit.domain.stamps import Stamp, StampOrigin
from tests.support.attempts import (
    AN_HOUR_ON,
    AUTOMATIC,
    BY_HAND,
    CLAIMED,
    CRITIC,
    ENDED,
    FIXER,
    FULL,
    IDS,
    JUDGE,
    NOW,
    RED,
    ROOM,
    SWEEP,
    WORKER,
    attempt,
    candidate,
    mission,
    queued,
)
from tests.support.given import Given

STAMP = Stamp(StampOrigin.UI, EMPTY)
APPROVAL = Opinion("c1", "critic", Decision.APPROVE, "Fine.")
HELD = MissionHeld("msn_1", "brn_1", RED, at=NOW)
KEPT = AttemptEnded(*IDS, "/kept", at=NOW)


def given(*events):
    return Given(evolve, *events)


def alone(state):
    """The mission's open attempts."""
    return [state] if state else []


def letter(phase):
    return Letter(Phase(phase), letter_id="a", mission_seq=1, prev_letter_id=None, at=NOW)


def posted(phase, stamp=None):
    return LetterPosted("msn_1", "brn_1", letter(phase), stamp, at=NOW)


def opened(origin, report_id=None):
    return MissionOpened("msn_1", "brn_1", origin, letter("judging"), report_id=report_id, at=NOW)


def spawning(wanted, stamp=None):
    return lambda state: decide.spawn(alone(state), wanted, FIXER, "att_1", "here", stamp, NOW)


def test_an_attempt_remembers_its_order_its_process_and_its_end():
    ended = attempt(queued(), CLAIMED, replace(KEPT, at=AN_HOUR_ON))
    assert ended == Attempt("att_1", "msn_1", "brn_1", BY_HAND, "here", NOW, "ended", SWEEP, AN_HOUR_ON, "/kept")


def test_a_spawn_is_queued_with_its_runners_cap_and_the_owners_stamp():
    given().when(spawning(mission(), STAMP)).then(AttemptQueued(*IDS, BY_HAND, "here", STAMP, at=NOW))


def test_a_mission_has_one_builder_at_a_time():
    given(queued()).when(spawning(mission())).refuses("already_claimed", attempt_id="att_1")


def test_a_judge_that_is_left_over_does_not_stop_a_spawn():
    given(queued(JUDGE)).when(spawning(mission("executing"))).then(queued())


@pytest.mark.parametrize("phase", ["merge_wait", "landed", "failed"])
def test_a_mission_that_waits_for_the_owner_or_has_ended_is_not_spawned(phase):
    given().when(spawning(mission(phase))).refuses("invalid_transition")


def claiming(wanted, capacity=ROOM):
    return lambda state: decide.claim(state, wanted, capacity, SWEEP, NOW)


def test_a_queued_attempt_is_claimed_once():
    given(queued()).when(claiming(mission())).then(CLAIMED)
    given(queued(), CLAIMED).when(claiming(mission())).then()
    given(queued(), ENDED).when(claiming(mission())).then()


def test_a_queued_attempt_waits_for_a_slot():
    given(queued()).when(claiming(mission(), FULL)).then()
    given(queued()).when(lambda state: decide.drop(state, mission(), NOW)).then()


@pytest.mark.parametrize(
    ("order", "moved_on"),
    [
        (BY_HAND, mission("failed")),
        (BY_HAND, mission("merge_wait")),
        (JUDGE, mission("executing")),
        (JUDGE, mission("landed", candidate=candidate())),
        (JUDGE, mission("merge_wait", candidate=candidate("c2"))),
    ],
)
def test_a_queued_attempt_is_dropped_when_its_mission_has_moved_on(order, moved_on):
    given(queued(order)).when(lambda state: decide.drop(state, moved_on, NOW)).then(ENDED)
    given(queued(order)).when(claiming(moved_on)).then()
    assert not is_busy([attempt(queued(order))], moved_on)


def test_a_running_attempt_is_told_to_stop_and_is_left_to_end_itself():
    running, cancelled = attempt(queued(), CLAIMED), mission("failed")
    assert not may_go_on(running, cancelled)
    assert is_busy([running], cancelled)
    assert decide.drop(running, cancelled, NOW) == []


def test_a_builder_goes_on_when_its_agent_has_gated_by_itself_but_not_once_it_was_taken_for_dead():
    assert may_go_on(attempt(queued(), CLAIMED), mission("merge_wait"))
    assert not may_go_on(attempt(queued(), CLAIMED, ENDED), mission())


def test_a_queued_attempt_keeps_its_mission_from_another():
    assert is_busy([attempt(queued())], mission())


def test_the_claim_passes_to_the_worker_and_with_no_worker_frees_its_slot():
    claimed = given(queued(), CLAIMED)
    claimed.when(lambda state: decide.pass_claim(state, WORKER, NOW)).then(AttemptClaimed(*IDS, WORKER, at=NOW))
    claimed.when(lambda state: decide.pass_claim(state, None, NOW)).then(ENDED)


@pytest.mark.parametrize(
    "late",
    [
        lambda state: decide.pass_claim(state, WORKER, NOW),
        lambda state: decide.end(state, "/kept", NOW),
        lambda state: decide.give_up(state, mission(), RED, None, NOW),
        lambda state: decide.give_opinion(state, mission("merge_wait"), APPROVAL, NOW),
    ],
)
def test_nothing_follows_an_attempts_end(late):
    given(queued(JUDGE), CLAIMED, ENDED).when(late).then()


def starting(order=AUTOMATIC, planned=None, now=None, judge=None, capacity=ROOM):
    step = Start(planned or mission(), order)
    return lambda state: decide.start_new(alone(state), now or step.mission, step, judge, capacity, "att_1", SWEEP, NOW)


def test_the_sweep_queues_and_claims_in_one_step():
    given().when(starting()).then(queued(AUTOMATIC), CLAIMED)


def test_a_planned_start_is_left_when_another_sweep_took_the_mission_or_the_slot():
    given(queued()).when(starting()).then()
    given().when(starting(now=mission("executing"))).then()
    given().when(starting(capacity=FULL)).then()


def test_a_planned_judge_is_left_when_the_candidate_has_been_judged_since():
    given().when(starting(JUDGE, mission("merge_wait"), judge=JUDGE)).then(queued(JUDGE), CLAIMED)
    given().when(starting(JUDGE, mission("merge_wait"), judge=None)).then()


def holding(others=(), now=None):
    return lambda held: decide.hold_back(held, others, now or mission(), HoldBack(mission(), RED), NOW)


def test_a_hold_is_recorded_once_for_each_cause():
    Given(evolve_held).when(holding()).then(HELD)
    Given(evolve_held, HELD).when(holding()).then()
    Given(evolve_held, replace(HELD, hold=replace(RED, code=Code.GATE_BLIND))).when(holding()).then(HELD)


def test_a_planned_hold_is_left_when_the_mission_has_been_started_since():
    Given(evolve_held).when(holding(others=[attempt(queued())])).then()
    Given(evolve_held).when(holding(now=mission("executing"))).then()


def test_a_hold_stands_until_an_attempt_is_claimed_or_the_mission_moves_on():
    assert Given(evolve_held, HELD, queued(), posted("judging")).state == Held("msn_1", RED, NOW)
    assert Given(evolve_held, HELD, CLAIMED).state is None
    assert Given(evolve_held, HELD, posted("failed")).state is None


def due_after(*events, had_builder=True):
    return Given(lambda due, event: evolve_due(due, event, 7, had_builder=had_builder), *events).state


@pytest.mark.parametrize("opening", [opened(Opener.IMMUNE), opened(Opener.RETRY, "rep_1")])
def test_a_charter_and_its_retry_are_due_until_work_begins(opening):
    assert due_after(opening, posted("judging"), HELD) == Due("msn_1", 7, sent_back=False)
    assert due_after(opening, posted("executing")) is None


def test_no_other_new_mission_is_due():
    assert due_after(opened(Opener.RETRY)) is None


def test_only_a_runners_work_is_due_again_when_the_owner_sends_it_back():
    assert due_after(posted("executing", STAMP)) == Due("msn_1", 7, sent_back=True)
    assert due_after(posted("executing", STAMP), had_builder=False) is None
    assert due_after(posted("failed", STAMP)) is None


def test_an_attempt_that_gives_up_before_any_spend_leaves_its_mission_waiting_with_the_cause():
    running = given(queued(), CLAIMED)
    running.when(lambda state: decide.give_up(state, mission(), RED, "/kept", NOW)).then(KEPT, HELD)
    running.when(lambda state: decide.give_up(state, mission("failed"), RED, "/kept", NOW)).then(KEPT)


def test_an_opinion_is_recorded_only_while_its_candidate_waits():
    reading, judged = given(queued(JUDGE), CLAIMED), CandidateJudged("msn_1", "brn_1", APPROVAL, at=NOW)
    reading.when(lambda state: decide.give_opinion(state, mission("merge_wait"), APPROVAL, NOW)).then(judged, ENDED)
    reading.when(lambda state: decide.give_opinion(state, mission("landed"), APPROVAL, NOW)).then(ENDED)


def test_a_judge_is_ordered_for_a_waiting_candidate_even_if_it_is_not_trusted():
    assert decide.judge_order(mission("merge_wait"), "critic", CRITIC, None, automatic=True) == JUDGE
    unknown = replace(JUDGE, runner_id="", cap_usd=0.0, automatic=False)
    assert decide.judge_order(mission("merge_wait"), "critic", None, None, automatic=False) == unknown


@pytest.mark.parametrize(
    ("waiting", "opinion"),
    [
        (mission("merge_wait"), APPROVAL),
        (mission("merge_wait", synthetic=True), None),
        (mission("landed", candidate=candidate()), None),
    ],
)
def test_no_judge_is_paid_to_read_twice_or_to_read_what_cannot_land(waiting, opinion):
    assert decide.judge_order(waiting, "critic", CRITIC, opinion, automatic=True) is None


def test_a_new_candidate_is_queued_for_the_judge_unless_another_attempt_is_open():
    def after_the_builder(order):
        return lambda state: decide.queue_judge(alone(state), mission("merge_wait"), order, "att_1", "here", NOW)

    given().when(after_the_builder(JUDGE)).then(queued(JUDGE))
    given().when(after_the_builder(None)).then()
    given(queued(JUDGE)).when(after_the_builder(JUDGE)).then()


@pytest.mark.parametrize(("cap_now", "cap"), [(5.0, 2.0), (0.5, 0.5)])
def test_a_run_gets_the_lower_of_the_ordered_cap_and_the_runners_present_one(cap_now, cap):
    runner = replace(FIXER, spec=replace(FIXER.spec, max_cost_usd=cap_now))
    setting = RunSetting("brn_1", "/work", "msn_1", "msn_1", "att_1", automatic=True)
    assert decide.run_terms(attempt(queued(AUTOMATIC)), runner, "/work") == (setting, cap)


def test_a_judges_commits_do_not_count():
    assert decide.run_terms(attempt(queued(JUDGE)), CRITIC, "/copy")[0].workspace is None


def test_a_builder_takes_its_mission_to_executing_on_the_missions_own_branch():
    named = {"branch": "remit/msn_1", "runner_id": "rnr_1", "delegation_id": "dlg_1", "capability": Capability.BUILD}
    assert decide.first_try_letter(attempt(queued()), FIXER, "dlg_1") == Draft(Phase.EXECUTING, "fixer", **named)


@pytest.mark.parametrize(
    ("kept", "note"), [(None, "Too slow."), ("/kept", "Too slow.\nWork that is not on its branch was kept in /kept")]
)
def test_a_failure_names_its_reason_and_any_worktree_that_was_kept(kept, note):
    failure = decide.failure_letter(attempt(queued()), mission("gate"), Reason.TIMEOUT, "Too slow.", Leftovers(kept))
    assert failure == Draft(Phase.FAILED, "fixer", note, runner_id="rnr_1", reason=Reason.TIMEOUT)


@pytest.mark.parametrize("phase", ["merge_wait", "failed"])
def test_a_failure_spares_a_waiting_candidate_and_a_mission_that_has_ended(phase):
    assert decide.failure_letter(attempt(queued()), mission(phase), Reason.TIMEOUT, "", Leftovers()) is None


def test_only_a_failed_mission_is_retried():
    with pytest.raises(Refusal, match="is in landed") as raised:
        decide.check_retry(mission("landed"), Caller("/"))
    assert (raised.value.code, raised.value.evidence) == ("invalid_transition", {"phase": "landed"})
    assert "remit mission show msn_1" in raised.value.next_move


def test_an_agent_may_retry_any_failed_mission_but_a_charter():
    agent, charter = Caller("/", marker="AI_AGENT"), mission("failed", report_id="rep_1")
    decide.check_retry(mission("failed"), agent)
    decide.check_retry(charter, Caller("/"))
    with pytest.raises(Refusal, match="Only the owner may retry a charter"):
        decide.check_retry(charter, agent)


def test_a_cancelled_mission_fails_in_the_callers_name():
    assert decide.cancel_letter("coder") == Draft(Phase.FAILED, "coder", reason=Reason.CANCELLED)


def test_a_retry_keeps_the_block_and_takes_the_whole_task_for_its_title_only_with_no_packet():
    failed, caller = mission("failed", title="Fix", block_id="blk_1", synthetic=True), Caller("/", "coder")
    bare = Draft(Phase.JUDGING, "coder", title="Fix it all", block_id="blk_1", synthetic=True)
    assert decide.retry_letter(failed, caller, "Fix it all", None, None) == bare
    with_packet = replace(bare, title="Fix", branch="remit/msn_2", delegation_id="dlg_1")
    assert decide.retry_letter(failed, caller, "Fix it all", "remit/msn_2", "dlg_1") == with_packet
