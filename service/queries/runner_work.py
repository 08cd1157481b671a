"""Runners at work: the room and the money that are left, what waits, and what the judge said."""

from collections.abc import Iterable
from functools import cache, partial

from remit.domain.attempts.capacity import Allowance, Capacity, free_slots, reserved_before_run, wait_of, wait_of_task
from remit.domain.attempts.events import Opinion
from remit.domain.attempts.state import is_busy
from remit.domain.attempts.waits import Wait
from remit.domain.brains.sight import Sight
from remit.domain.missions.state import Mission
from remit.domain.runs.cost import Cost
from remit.domain.values import Value
from remit.projections.attempts import Attempts, Opinions
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.runners import Runners
from remit.projections.runs import Runs, RunTotals, Seen
from remit.service.app import App
from remit.service.home import is_paused
from remit.service.ports.log import View
from remit.service.runners.arming import arming_status


class Waiting(Value, frozen=True):
    mission_id: str
    brain_id: str
    title: str
    wait: Wait


class Spend(Value, frozen=True):
    day: str
    """In UTC."""
    runs: int
    cost_usd: float | None
    """What the runs reported. None if there were some, and none of them did."""
    unpriced_runs: int
    automatic_usd: float
    """What counts against the ceiling, where an unknown cost is the run's cap."""
    reserved_usd: float
    ceiling_usd: float
    cost: Cost
    automatic: Cost


def capacity(app: App, view: View) -> Capacity:
    runners = view.of(Runners)
    limits, automatic = runners.limits(), _today(view, lambda _: True).automatic
    slots = free_slots(limits, view.of(Attempts).open(), app.host)
    return Capacity(
        slots, automatic, limits.daily_usd, is_paused(view), runners.held(view.now), cache(partial(_allowance, view))
    )


class WaitReasons:
    """Says why missions wait, for one view of the log. The capacity and each arming are worked out once for all."""

    def __init__(self, app: App, view: View) -> None:
        self._app, self._view = app, view
        self._capacity = cache(partial(capacity, app, view))
        self._arming = cache(lambda brain_id: arming_status(app, view, view.of(Brains)[brain_id]))

    def of(self, mission: Mission) -> Wait | None:
        attempts, mission_id = self._view.of(Attempts), mission.mission_id
        if mission.is_linked and (waits := self._of_task(mission)):
            return waits
        return wait_of(
            mission,
            attempts.open_for(mission_id),
            attempts.holds.get(mission_id),
            attempts.due.get(mission_id),
            self._capacity,
            partial(self._arming, mission.brain_id),
            spawned_by_hand=attempts.spawned_by_hand(mission_id) is not None,
        )

    def _of_task(self, mission: Mission) -> Wait | None:
        from remit.service.queries.plan_terms import PlanTerms  # Most missions are in no plan.

        attempts = self._view.of(Attempts)
        open_attempts = attempts.open_for(mission.mission_id)
        is_running = any(each.running for each in open_attempts)
        due = None if is_running else PlanTerms(self._app, self._view).next_for(mission)
        held = attempts.holds.get(mission.mission_id)
        return wait_of_task(due, held, self._capacity, is_busy=is_busy(open_attempts, mission))


def waiting(app: App, view: View, brain_ids: Iterable[str]) -> list[Waiting]:
    board, wanted = view.of(Board), set(brain_ids)
    missions = (board[name] for name in view.of(Attempts).wanting_a_runner())
    reasons = WaitReasons(app, view)
    waits = ((mission, reasons.of(mission)) for mission in missions if mission.brain_id in wanted)
    return [Waiting(mission.mission_id, mission.brain_id, mission.title, wait) for mission, wait in waits if wait]


def spend(view: View, seen: Sight) -> Spend:
    day = _today(view, seen.sees)
    return Spend(
        day=view.now.partition("T")[0],
        runs=day.runs,
        cost_usd=day.cost.usd,
        unpriced_runs=day.unpriced,
        automatic_usd=round(day.automatic.known_usd + day.automatic.unknown_usd, 9),
        reserved_usd=day.automatic.reserved_usd,
        ceiling_usd=view.of(Runners).limits().daily_usd,
        cost=day.cost,
        automatic=day.automatic,
    )


def mission_cost(view: View, mission_id: str) -> Cost:
    """Of all its runs, the judge's included, with what its attempts have reserved."""
    runs = view.of(Runs).under(mission_id)
    reserved = (reserved_before_run(each, runs) for each in view.of(Attempts).open_for(mission_id))
    return sum((*map(view.of(Runs).cost, runs), *reserved), Cost())


def opinion_on(view: View, mission: Mission) -> Opinion | None:
    return view.of(Opinions).on(mission.mission_id, mission.candidate.commit) if mission.candidate else None


def _allowance(view: View, plan_id: str) -> Allowance:
    from remit.projections.plans import Plans

    plan = view.of(Plans)[plan_id]
    if plan.mandate is None or plan.mandate.budget_usd is None:
        return Allowance(is_running=plan.mandate is not None)
    costs = (mission_cost(view, name) for name in (*plan.mission_ids, *plan.retried))
    return Allowance(True, plan.mandate.budget_usd, sum(costs, Cost()))


def _today(view: View, seen: Seen) -> RunTotals:
    runs = view.of(Runs)
    day = runs.spent_on(view.now, seen)
    for attempt in view.of(Attempts).open():
        if attempt.running and seen(attempt.brain_id):
            reserved = reserved_before_run(attempt, runs.under(attempt.mission_id, limit=1))
            day += RunTotals(cost=reserved, automatic=reserved if attempt.order.automatic else Cost())
    return day
