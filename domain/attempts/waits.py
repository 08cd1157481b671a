"""Why a mission waits for a runner."""

from collections.abc import Callable, Sequence

from remit.domain.attempts.capacity import Capacity
from remit.domain.attempts.state import Attempt, Due, Held
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.domain.runners.arming import ArmingStatus
from remit.domain.values import Value


class Wait(Value, frozen=True):
    code: str
    """A refusal's code, or `paused`, `not_armed`, `queued` or `next_sweep`."""
    message: str
    next_move: str
    output_tail: str = ""


def wait_of(
    mission: Mission,
    open_attempts: Sequence[Attempt],
    held: Held | None,
    due: Due | None,
    capacity: Callable[[], Capacity],
    arming: Callable[[], ArmingStatus],
    *,
    spawned_by_hand: bool,
) -> Wait | None:
    """Say what keeps a runner from the mission, if it waits for one. A candidate can wait only for its judge.

    The capacity and the arming are asked for only where they matter, since most missions wait for nothing.
    """
    if mission.phase.final or any(each.running for each in open_attempts):
        return None
    if hold := capacity().over_ceiling(open_attempts[-1].order) if open_attempts else held and held.hold:
        return Wait(hold.code, hold.message, hold.next_move, hold.output_tail)
    if mission.phase is Phase.MERGE_WAIT:
        return None
    if open_attempts:
        return Wait("queued", "It waits for a free slot.", "See `remit runner limits`.")
    if due is None:
        return None
    if capacity().paused:
        return Wait("paused", "Remit is paused.", "Run `remit resume`.")
    if (due.sent_back and spawned_by_hand) or (status := arming()).armed:
        next_move = "Run `remit sweep`, or leave the Hall open."
        return Wait("next_sweep", "A sweep will start it when a slot is free.", next_move)
    next_move = f"Press Arm on the Hall's map, or run `remit mission spawn {mission.mission_id} --runner NAME`."
    return Wait("not_armed", f"The brain is not armed. {status.lapsed or ''}".strip(), next_move)
