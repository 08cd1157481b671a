"""When there is room for another attempt, under the cap, the ceiling and the pause, and why a mission waits."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec.structs import replace

from remit.domain.attempts.events import Hold, Order, Role
from remit.domain.attempts.state import Attempt, Due, Held
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code
from remit.domain.runners.arming import ArmingStatus
from remit.domain.runners.events import Limits
from remit.domain.runners.holds import RunnerHold
from remit.domain.runs.cost import Cost
from remit.domain.runs.state import Run
from remit.domain.values import Value
from remit.domain.wording import dollars


class Capacity(Value, frozen=True):
    """This host's free slots, the day's automatic spend, and the runners that are held, by their ids."""

    slots: int
    automatic: Cost
    ceiling_usd: float
    paused: bool
    held: Mapping[str, RunnerHold] = {}

    def hold_on(self, order: Order) -> Hold | None:
        """Say why the order must wait though a slot is free: its runner is held, or the day's money is short."""
        held = self.held.get(order.runner_id)
        return Hold.of(held.refusal()) if held else self._over_ceiling(order)

    def allows(self, order: Order) -> bool:
        """Whether the order may start once a slot is free. If not, it waits for its runner, money or a resume."""
        return not (order.automatic and self.paused) and self.hold_on(order) is None

    def fits(self, order: Order) -> bool:
        return self.slots > 0 and self.allows(order)

    def take(self, order: Order) -> "Capacity":
        """What is left once the order has started."""
        reserved = Cost(reserved_usd=order.cap_usd * order.automatic)
        return replace(self, slots=self.slots - 1, automatic=self.automatic + reserved)

    def _over_ceiling(self, order: Order) -> Hold | None:
        """Hold an automatic order unless its whole cap fits, since an agent reports its spend only when it exits."""
        if not order.automatic or self.automatic.fits(order.cap_usd, self.ceiling_usd):
            return None
        judging = order.role is Role.JUDGE
        who, instead = (f"The judge {order.runner}", "decide without it") if judging else (order.runner, "spawn it")
        return Hold(
            Code.CAP_REACHED,
            f"{who} may cost {dollars(order.cap_usd)}, more than is left of today's {dollars(self.ceiling_usd)}: "
            f"{self.automatic.itemised()}.",
            f"Wait for the next day (UTC), {instead}, or raise the ceiling with `remit runner limits`.",
        )


def free_slots(limits: Limits, attempts: Iterable[Attempt], host: str) -> int:
    """Each host has its own slots, though all share the ceiling."""
    return limits.concurrent - sum(each.running and each.host == host for each in attempts)


def reserved_before_run(attempt: Attempt, runs: Iterable[Run]) -> Cost:
    """Reserve a running attempt's cap until its run has started. `runs` are its mission's."""
    workspace = attempt.attempt_id if attempt.order.role is Role.BUILD else None
    has_run = any(run.setting.workspace == workspace and run.started_at >= attempt.queued_at for run in runs)
    return Cost(reserved_usd=attempt.order.cap_usd if attempt.running and not has_run else 0.0)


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
    if hold := capacity().hold_on(open_attempts[-1].order) if open_attempts else held and held.hold:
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
