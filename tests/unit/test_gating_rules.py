"""Which gates are shared, replaced, tried again and picked up."""

import pytest
from msgspec.structs import replace

from remit.domain.attempts import gating
from remit.domain.attempts.capacity import Capacity
from remit.domain.attempts.events import Asker, GateOutcome, Recall
from remit.domain.attempts.state import Attempt, AttemptState
from remit.domain.gates import GateResult, GateRun
from remit.domain.instants import plus
from remit.domain.missions.events import Opener
from remit.domain.missions.letters import Work
from remit.domain.missions.state import Mission
from remit.domain.runs.cost import Cost

NOW = "2026-03-01T09:00:00.000Z"
MISSION = Mission("msn", "brn", Opener.HOOK, NOW, NOW, None, False, None, None)
ORDERS = {
    "itself": gating.gate_order("c1", automatic=True),
    "ready": gating.gate_order("c1"),
    "call": gating.gate_order("c1", asker=Asker("/shop", "fix", "coder", hears=True, may_leave=True)),
}


def gate(kind, state="ended", **fields):
    return Attempt("att", "msn", "brn", ORDERS[kind], "host", NOW, AttemptState(state), **fields)


@pytest.mark.parametrize(
    ("first", "state", "second", "commit", "replaces"),
    [
        ("itself", "running", "call", "c1", False),
        ("itself", "queued", "itself", "c1", False),
        ("ready", "queued", "ready", "c1", False),
        ("call", "running", "itself", "c2", False),
        ("itself", "queued", "ready", "c1", True),
        ("ready", "queued", "call", "c1", True),
        ("itself", "running", "itself", "c2", True),
        ("call", "running", "call", "c2", True),
    ],
)
def test_a_mission_has_one_open_gate(first, state, second, commit, replaces):
    order = replace(ORDERS[second], commit=commit)
    events = gating.queue([gate(first, state)], MISSION, order, "new", "host", None, NOW)
    assert [each.topic for each in events] == ["attempt.recalled", "attempt.queued"] * replaces


@pytest.mark.parametrize(
    ("earlier", "tried"),
    [
        ([{}], False),
        ([{"outcome": gating.CUT_SHORT}], False),
        ([{"outcome": gating.CUT_SHORT, "recalled": Recall.REPLACED}] * 2, False),
        ([{"outcome": gating.CUT_SHORT}] * 2, True),
        ([{"recalled": Recall.STOPPED}], True),
        ([{"outcome": GateOutcome(GateResult.UNRUNNABLE)}], True),
    ],
)
def test_only_a_gate_that_was_cut_short_is_tried_again_and_only_once(earlier, tried):
    assert gating.was_tried([gate("itself", **each) for each in earlier], "c1") is tried


@pytest.mark.parametrize(
    ("result", "seconds", "collected", "conditions", "answers"),
    [
        ("red", 1, False, "same", True),
        ("red", 1, True, "same", False),
        ("red", 60, True, "same", True),
        ("red", 60, False, "other", False),
        ("unrunnable", 60, False, "same", True),
        ("unrunnable", 60, True, "same", False),
        ("interrupted", 60, False, "same", False),
        ("green", 60, False, "same", False),  # Its candidate has been sent back.
    ],
)
def test_an_ended_gate_answers_a_later_call(result, seconds, collected, conditions, answers):
    ended = gate("call", ended_at=plus(NOW, seconds), collected=collected)
    run = GateRun("make", "c1", "t1", GateResult(result), 1, "", "", NOW, NOW, "same")
    work = Work("c1", "t1", "c0", "fix", "host", "/shop/.git", (), ())
    assert gating.still_answers(ended, MISSION, work, run, conditions) is answers


def test_a_gate_needs_no_money_and_only_an_automatic_one_waits_out_a_pause():
    spent = Capacity(1, Cost(99.0), 10.0, paused=False)
    assert spent.fits(ORDERS["itself"])
    assert [replace(spent, paused=True).fits(ORDERS[kind]) for kind in ("itself", "ready")] == [False, True]
