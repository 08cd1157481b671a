"""The attempts' part of a sweep's plan: what to end, what to start, and what to hold back."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from remit.domain.attempts.capacity import Capacity
from remit.domain.attempts.events import Hold, Order, Role
from remit.domain.attempts.state import RECHECK_S, Attempt, Due, Held, is_wanted
from remit.domain.instants import Instant, elapsed
from remit.domain.missions.state import Mission
from remit.domain.processes import Process
from remit.domain.runners.events import Arming
from remit.domain.runs.state import Run
from remit.domain.values import Value


class EndDeadRun(Value, frozen=True):
    """End a run whose process is gone."""

    run: Run


class Abandon(Value, frozen=True):
    """End an attempt whose process is gone. A builder's mission fails, and a judge abstains."""

    attempt: Attempt
    spares_mission: bool = False
    """The mission is tried once more instead."""


class Drop(Value, frozen=True):
    """End a queued attempt that its mission no longer needs."""

    attempt: Attempt


class Start(Value, frozen=True):
    """Start an attempt: the queued one that is named, or else a new one."""

    mission: Mission
    order: Order
    attempt_id: str | None = None


class HoldBack(Value, frozen=True):
    """Record why a mission cannot be started."""

    mission: Mission
    hold: Hold


AttemptStep = EndDeadRun | Abandon | Drop | Start | HoldBack


class StartRequest(Value, frozen=True):
    """A mission that is due an attempt, with its order, or with why no order could be made."""

    mission: Mission
    order: Order | Hold
    held: Held | None = None


def plan_reap(
    runs: Iterable[Run], attempts: Iterable[Attempt], host: str, alive: Callable[[Process], bool]
) -> list[AttemptStep]:
    """End the runs, and then the attempts, whose process is gone. Nothing is known of another host's."""

    def dead(process: Process | None) -> bool:
        return process is not None and process.host == host and not alive(process)

    return [
        *(EndDeadRun(run) for run in runs if dead(run.process)),
        *(Abandon(attempt) for attempt in attempts if dead(attempt.process)),
    ]


def plan_start(
    capacity: Capacity,
    queued: Iterable[tuple[Attempt, Mission]],
    requests: Iterable[StartRequest] = (),
    reaped: Iterable[AttemptStep] = (),
) -> list[AttemptStep]:
    """Start what fits, in the order given: first the queued attempts, then the requests. A hold is recorded once.

    `reaped` are steps that come earlier in the same plan, and so have not freed their slots yet.
    """
    freed = sum(isinstance(step, Abandon) and step.attempt.order.takes_slot for step in reaped)
    capacity = replace(capacity, slots=capacity.slots + freed)
    steps: list[AttemptStep] = []
    for attempt, mission in queued:
        if not is_wanted(attempt, mission):
            steps.append(Drop(attempt))
        elif capacity.fits(attempt.order):
            steps.append(Start(mission, attempt.order, attempt.attempt_id))
            capacity = capacity.take(attempt.order)
    for request in () if capacity.paused else requests:
        order = request.order
        if isinstance(order, Order) and capacity.fits(order):
            steps.append(Start(request.mission, order))
            capacity = capacity.take(order)
            continue
        hold = _lack_of_room(capacity, order) if isinstance(order, Order) else order
        if hold and is_news(hold, request.held):
            steps.append(HoldBack(request.mission, hold))
    return steps


def left_to_an_agent(queued: Iterable[tuple[Attempt, Mission]]) -> list[tuple[Attempt, Mission]]:
    """Choose the queued attempts that an agent's process deals with: gates, and those that are only to be dropped."""
    return [pair for pair in queued if pair[0].order.role is Role.GATE or not is_wanted(*pair)]


def _lack_of_room(capacity: Capacity, order: Order) -> Hold | None:
    hold = capacity.hold_on(order)
    return replace(hold, order=order) if hold else None


def is_news(hold: Hold, held: Held | None) -> bool:
    """The same lack of room is no news, though its figures have changed."""
    if held and hold.order:
        return (held.hold.code, held.hold.order) != (hold.code, hold.order)
    return held is None or held.hold != hold


def hold_stands(held: Held | None, grounds: str, now: Instant, started_at: Instant | None = None) -> bool:
    """Whether the checks failed lately on this same tree, gate and block, so that it is too soon to try again.

    A task is tried again at once if its plan was started since, at `started_at`.
    """
    if held is None or (started_at and held.at < started_at):
        return False
    return held.hold.grounds == grounds and elapsed(held.at, now) < RECHECK_S


def in_turn(due: Iterable[Due]) -> list[Due]:
    """Put work that was sent back before charters, and the oldest of each first."""
    return sorted(due, key=lambda each: (not each.sent_back, each.position))


def runner_choice(sent_back: Attempt | None, armed: Arming | None, host: str) -> Order | Arming | None:
    """Choose what names the runner. A spawn that was sent back keeps its runner and host; all else needs an arming."""
    if sent_back:
        return sent_back.order if sent_back.host == host else None
    return armed
