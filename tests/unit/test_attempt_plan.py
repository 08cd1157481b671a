"""What a sweep ends, starts and holds back, under the cap and the ceiling, and why a mission waits."""

from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from remit.domain.attempts import plan
from remit.domain.attempts.capacity import free_slots, reserved_before_run, wait_of
from remit.domain.attempts.plan import Abandon, Drop, EndDeadRun, HoldBack, Start, StartRequest, plan_reap, plan_start
from remit.domain.attempts.state import Due, Held
from remit.domain.attempts.waits import Wait
from remit.domain.runners.arming import ArmingStatus
from remit.domain.runners.events import Arming, Limits
from remit.domain.runs.cost import Cost
from remit.domain.runs.state import Run
from tests.support.attempts import (
    ALMOST_AN_HOUR_ON,
    AN_HOUR_ON,
    AUTOMATIC,
    BY_HAND,
    CLAIMED,
    ENDED,
    FULL,
    JUDGE,
    NOW,
    RED,
    ROOM,
    SWEEP,
    WORKER,
    attempt,
    mission,
    queued,
)

FIRST, SECOND, THIRD = (mission(mission_id=f"msn_{n}") for n in (1, 2, 3))
CHARTERS = [StartRequest(each, AUTOMATIC) for each in (FIRST, SECOND, THIRD)]
ARMED = Arming("brn_1", "true", None, "main", "rnr_2", "other", 1, ("fix",), 2.0, "settings")


def running(order=AUTOMATIC, host="here"):
    return attempt(queued(order, host), CLAIMED)


def test_running_attempts_take_slots_only_on_their_own_host():
    attempts = [running(), running(BY_HAND), running(host="there"), attempt(queued(AUTOMATIC))]
    assert free_slots(Limits(concurrent=3), attempts, "here") == 1


def test_a_running_attempt_reserves_its_cap_until_its_run_does():
    earlier, own = (
        SimpleNamespace(
            started_at=running().queued_at, setting=SimpleNamespace(workspace=name), hand_offs=(), current_call=None
        )
        for name in ("att_earlier", running().attempt_id)
    )
    assert reserved_before_run(running(), [earlier]) == Cost(reserved_usd=2.0)
    assert reserved_before_run(running(), [earlier, own]) == Cost()
    assert reserved_before_run(attempt(queued(AUTOMATIC)), []) == Cost()
    assert reserved_before_run(attempt(queued(AUTOMATIC), CLAIMED, ENDED), []) == Cost()


def test_charters_start_in_turn_until_the_slots_are_full():
    assert plan_start(ROOM, [], CHARTERS) == [Start(FIRST, AUTOMATIC), Start(SECOND, AUTOMATIC)]


def test_the_caps_of_the_charters_that_one_sweep_starts_add_up_against_the_ceiling():
    first, second, third = plan_start(replace(ROOM, slots=9, ceiling_usd=5.0), [], CHARTERS)
    assert [first, second] == [Start(FIRST, AUTOMATIC), Start(SECOND, AUTOMATIC)]
    assert (third.mission, third.hold.code) == (THIRD, "cap_reached")
    assert third.hold.message == (
        "fixer may cost $2.00, more than is left of today's $5.00: "
        "$0.00 is spent, $0.00 is charged for unknown costs, and $4.00 is reserved."
    )
    assert "spawn it" in third.hold.next_move


def test_a_cap_that_just_fits_is_not_lost_to_rounding():
    nearly_spent = replace(ROOM, automatic=Cost(0.1), ceiling_usd=0.3)
    assert nearly_spent.fits(replace(AUTOMATIC, cap_usd=0.2))
    assert not nearly_spent.fits(replace(AUTOMATIC, cap_usd=0.200001))


def test_the_owner_is_told_that_they_need_not_wait_for_a_judge():
    hold = replace(ROOM, ceiling_usd=0.5).hold_on(JUDGE)
    assert hold.message.startswith("The judge critic may cost $1.00")
    assert "decide without it" in hold.next_move


@pytest.mark.parametrize("limited", [replace(ROOM, paused=True), replace(ROOM, automatic=Cost(10.0))])
def test_a_pause_or_the_ceiling_stops_only_automatic_work(limited):
    waiting = [(attempt(queued(AUTOMATIC)), FIRST), (attempt(queued(BY_HAND)), SECOND)]
    assert plan_start(limited, waiting) == [Start(SECOND, BY_HAND, "att_1")]


def test_a_spawn_by_hand_goes_before_charters_and_leaves_them_the_days_money():
    steps = plan_start(replace(ROOM, ceiling_usd=2.0), [(attempt(queued()), THIRD)], CHARTERS[:1])
    assert steps == [Start(THIRD, BY_HAND, "att_1"), Start(FIRST, AUTOMATIC)]


def test_a_queued_attempt_takes_the_last_slot_from_a_charter():
    steps = plan_start(replace(ROOM, slots=1), [(attempt(queued()), THIRD)], CHARTERS)
    assert steps == [Start(THIRD, BY_HAND, "att_1")]


def test_a_pause_records_no_hold():
    assert plan_start(replace(ROOM, paused=True), [], [StartRequest(FIRST, RED), *CHARTERS]) == []


def test_a_queued_attempt_of_a_cancelled_mission_is_dropped_even_with_no_slot():
    assert plan_start(FULL, [(attempt(queued()), mission("failed"))]) == [Drop(attempt(queued()))]


def test_a_mission_that_cannot_start_is_held_once_and_does_not_stop_the_next():
    known = StartRequest(SECOND, RED, Held("msn_2", RED, NOW))
    steps = plan_start(ROOM, [], [StartRequest(FIRST, RED), known, CHARTERS[2]])
    assert steps == [HoldBack(FIRST, RED), Start(THIRD, AUTOMATIC)]


def test_a_failed_check_is_tried_again_after_an_hour_or_as_soon_as_its_grounds_change():
    held = Held("msn_1", RED, NOW)
    assert plan.hold_stands(held, "grounds", ALMOST_AN_HOUR_ON)
    assert not plan.hold_stands(held, "grounds", AN_HOUR_ON)
    assert not plan.hold_stands(held, "other grounds", NOW)
    assert not plan.hold_stands(None, "grounds", NOW)


def test_work_that_was_sent_back_goes_before_older_charters():
    old, new, sent_back = Due("msn_1", 1, False), Due("msn_2", 2, False), Due("msn_3", 3, True)
    assert plan.in_turn([new, sent_back, old]) == [sent_back, old, new]


def test_a_spawn_that_was_sent_back_keeps_its_runner_and_its_host():
    assert plan.runner_choice(attempt(queued()), ARMED, "here") == BY_HAND
    assert plan.runner_choice(attempt(queued()), ARMED, "there") is None
    assert plan.runner_choice(None, ARMED, "here") == ARMED


def test_only_what_this_host_knows_to_be_dead_is_reaped_and_runs_go_first():
    processes = (SWEEP, WORKER, replace(SWEEP, host="there"))
    runs = [Run("run_1", "rnr_1", "fixer", "fixer", None, None, None, each, NOW, None) for each in processes]
    attempts = [replace(running(), process=each) for each in (*processes, None)]
    steps = plan_reap(runs, attempts, "here", alive=lambda process: process == WORKER)
    assert steps == [EndDeadRun(runs[0]), Abandon(attempts[0])]


def test_the_slot_of_a_dead_attempt_is_given_away_in_the_same_sweep():
    reaped = [EndDeadRun(None), EndDeadRun(None), Abandon(running())]
    assert plan_start(FULL, [], CHARTERS, reaped) == [Start(FIRST, AUTOMATIC)]


CHARTER, SENT_BACK = Due("msn_1", 1, sent_back=False), Due("msn_1", 1, sent_back=True)
UNARMED, SPENT = ArmingStatus(), replace(ROOM, automatic=Cost(10.0))


def wait(phase="judging", attempts=(), held=None, due=CHARTER, capacity=ROOM, arming=UNARMED, by_hand=False):
    return wait_of(mission(phase), attempts, held, due, lambda: capacity, lambda: arming, spawned_by_hand=by_hand)


@pytest.mark.parametrize(
    ("facts", "code", "cause", "next_move"),
    [
        ({"attempts": [attempt(queued())]}, "queued", "a free slot", "remit runner limits"),
        ({"capacity": replace(ROOM, paused=True)}, "paused", "is paused", "remit resume"),
        ({"arming": ArmingStatus(ARMED)}, "next_sweep", "A sweep will", "remit sweep"),
        ({"due": SENT_BACK, "by_hand": True}, "next_sweep", "A sweep will", "remit sweep"),
        ({"due": SENT_BACK}, "not_armed", "not armed.", "remit mission spawn msn_1"),
        ({"by_hand": True}, "not_armed", "not armed.", "Press Arm"),
        ({"arming": ArmingStatus(lapsed="Its gate changed.")}, "not_armed", "armed. Its gate changed.", "Press Arm"),
        (
            {"phase": "merge_wait", "attempts": [attempt(queued(JUDGE))], "capacity": SPENT},
            "cap_reached",
            "The judge critic",
            "decide without it",
        ),
    ],
)
def test_a_mission_that_waits_for_a_runner_says_why_and_what_to_do(facts, code, cause, next_move):
    waits = wait(**facts)
    assert (waits.code, cause in waits.message, next_move in waits.next_move) == (code, True, True)


def test_a_held_mission_shows_its_hold_until_it_is_queued_again():
    held = Held("msn_1", RED, NOW)
    assert wait(held=held) == Wait("base_red", "The gate is red.", "Mend it.", "1 failed")
    assert wait(held=held, attempts=[attempt(queued())]).code == "queued"


@pytest.mark.parametrize(
    "facts",
    [
        {"phase": "failed"},
        {"attempts": [running()]},
        {"due": None},
        {"phase": "merge_wait", "attempts": [attempt(queued(JUDGE))]},
    ],
)
def test_a_mission_that_is_at_work_or_needs_no_builder_waits_for_nothing(facts):
    assert wait(**facts) is None
