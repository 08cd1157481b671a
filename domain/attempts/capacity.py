"""When there is room for another attempt, under the cap, the ceiling and the pause, and why a mission waits."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec.structs import replace

from remit.domain.attempts.events import Hold, Order, Role
from remit.domain.attempts.stages import Stage, stage_of
from remit.domain.attempts.state import Attempt, Due, Held, is_wanted
from remit.domain.attempts.waits import Wait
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

_PAUSED = Wait("paused", "Remit is paused.", "Run `remit resume`.")
_QUEUED = Wait("queued", "It waits for a free slot.", "See `remit runner limits`.")
_HOW_TO_SWEEP = "Run `remit sweep`, or leave the Hall open."


class Allowance(Value, frozen=True):
    """What a plan's attempts may still do."""

    is_running: bool
    budget_usd: float | None = None
    cost: Cost = Cost()


class Capacity(Value, frozen=True):
    """This host's free slots, the day's automatic spend, and the runners that are held, by their ids."""

    slots: int
    automatic: Cost
    ceiling_usd: float
    paused: bool
    held: Mapping[str, RunnerHold] = {}
    allowance: Callable[[str], Allowance] | None = None
    """Reads a plan's, by its id. Most sweeps never ask."""
    taken: tuple[Order, ...] = ()
    """What has started since that was read."""

    def hold_on(self, order: Order) -> Hold | None:
        """Say why the order must wait though a slot is free: its runner or its peer is held, or money is short."""
        if (by_plan := self._held_by_plan(order)) or order.role in (Role.UPDATE, Role.GATE):
            return by_plan
        peer_id = order.resumes.retries.peer_id if order.resumes else None
        held = self.held.get(order.runner_id) or self.held.get(peer_id or "")
        return Hold.of(held.refusal()) if held else self._over_ceiling(order)

    def allows(self, order: Order) -> bool:
        """Whether the order may start once a slot is free. If not, it waits for its runner, money or a resume."""
        return not ((order.automatic or order.plan_id or order.resumes) and self.paused) and self.hold_on(order) is None

    def fits(self, order: Order) -> bool:
        return self.slots > 0 and self.allows(order)

    def take(self, order: Order) -> "Capacity":
        """What is left once the order has started."""
        reserved = Cost(reserved_usd=order.cap_usd * order.automatic)
        return replace(self, slots=self.slots - 1, automatic=self.automatic + reserved, taken=(*self.taken, order))

    def _held_by_plan(self, order: Order) -> Hold | None:
        """Hold a plan's order unless the plan runs, and the whole cap fits its budget. Real costs free the rest."""
        if order.plan_id is None or self.allowance is None:
            return None
        allowance, start = self.allowance(order.plan_id), f"remit plan start {order.plan_id} --runner NAME"
        if not allowance.is_running:
            return Hold(Code.STALE_SCOPE, "Its plan is stopped.", f"It waits for `{start}`.")
        cost = allowance.cost + Cost(reserved_usd=sum(x.cap_usd for x in self.taken if x.plan_id == order.plan_id))
        if allowance.budget_usd is None or not order.cap_usd or cost.fits(order.cap_usd, allowance.budget_usd):
            return None
        more = f"`{start} --budget-usd X` raises the budget."
        return Hold(
            Code.CAP_REACHED,
            f"{order.runner} may cost {dollars(order.cap_usd)}, more than is left of the plan's "
            f"{dollars(allowance.budget_usd)}: {cost.itemised()}.",
            f"It starts if the runs at work leave enough. {more}" if cost.reserved_usd else more,
        )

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
    return limits.concurrent - sum(each.running and each.order.takes_slot and each.host == host for each in attempts)


def reserved_before_run(attempt: Attempt, runs: Iterable[Run]) -> Cost:
    """Reserve a running attempt's cap until its run has started. `runs` are its mission's."""
    return Cost(reserved_usd=attempt.order.cap_usd if stage_of(attempt, runs) is Stage.PREPARING else 0.0)


def wait_for_room(order: Order, held: Held | None, capacity: Capacity) -> Wait:
    """Say what keeps an order that is due from starting."""
    is_about_room = held and held.hold.code in (Code.CAP_REACHED, Code.RUNNER_UNAVAILABLE, Code.STALE_SCOPE)
    if hold := capacity.hold_on(order) or (held.hold if held and not is_about_room else None):
        return _wait_for(hold)
    if capacity.paused:
        return _PAUSED
    if capacity.slots <= 0:
        return _QUEUED
    return Wait("next_sweep", "The next sweep starts it.", _HOW_TO_SWEEP)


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
    if open_attempts and (gate := open_attempts[-1]).order.role is Role.GATE:
        room = replace(capacity(), paused=capacity().paused and gate.order.automatic)
        return wait_for_room(gate.order, None, room) if is_wanted(gate, mission) else None
    if open_attempts and (queued := open_attempts[-1]).order.resumes:
        if queued.question or not is_wanted(queued, mission):
            return None
        if _needs_arming(queued.order, spawned_by_hand=spawned_by_hand) and not (status := arming()).armed:
            return _not_armed(mission, status)
        return wait_for_room(queued.order, None, capacity())
    order = open_attempts[-1].order if open_attempts else held.hold.order if held else None
    if hold := capacity().hold_on(order) if order else held and held.hold:
        return _wait_for(hold)
    if mission.phase is Phase.MERGE_WAIT:
        return None
    if open_attempts:
        return _QUEUED
    if due is None:
        return None
    if capacity().paused:
        return _PAUSED
    if (due.goes_on and spawned_by_hand) or (status := arming()).armed:
        return Wait("next_sweep", "A sweep will start it when a slot is free.", _HOW_TO_SWEEP)
    return _not_armed(mission, status)


def wait_of_task(
    due: Order | Wait | None, held: Held | None, capacity: Callable[[], Capacity], *, is_busy: bool
) -> Wait | None:
    """Say what keeps a mission that is in a plan, or comes after another, from the order that is `due`.

    One that is busy has an attempt already, as when the owner spawned it. That waits for predecessors, but for no plan.
    """
    if isinstance(due, Wait):
        return due if due.is_for_predecessor or not is_busy else None
    return wait_for_room(due, held, capacity()) if due and not is_busy else None


def waits_for_owner(attempt: Attempt, arming: Callable[[], ArmingStatus], *, spawned_by_hand: bool) -> bool:
    """Whether an interrupted attempt lacks an answer, or the arming that let it begin."""
    if attempt.question:
        return True
    return _needs_arming(attempt.order, spawned_by_hand=spawned_by_hand) and not arming().armed


def _wait_for(hold: Hold) -> Wait:
    return Wait(hold.code, hold.message, hold.next_move, hold.output_tail)


def _needs_arming(order: Order, *, spawned_by_hand: bool) -> bool:
    """Whether an interrupted attempt goes on only in an armed brain: nothing but the arming let it begin."""
    return bool(order.resumes and order.automatic and not (order.plan_id or spawned_by_hand))


def _not_armed(mission: Mission, status: ArmingStatus) -> Wait:
    next_move = f"Press Arm on the Hall's map, or run `remit mission spawn {mission.mission_id} --runner NAME`."
    return Wait("not_armed", f"The brain is not armed. {status.lapsed or ''}".strip(), next_move)
