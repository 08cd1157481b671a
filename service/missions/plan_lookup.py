"""Looking a plan up, and joining one."""

from remit.domain import ids
from remit.domain.brains.sight import Sight
from remit.domain.callers import Caller
from remit.domain.missions.state import Mission
from remit.domain.plans.decide import add_task
from remit.domain.plans.events import PlanTask
from remit.domain.plans.state import Plan
from remit.domain.refusals import Code, Refusal
from remit.projections.board import Board
from remit.projections.plans import Plans
from remit.service.app import App
from remit.service.brains.binding import sight_by_id
from remit.service.ports.log import Transaction, View


def find_plan(view: View, seen: Sight, typed: str) -> Plan:
    """Find a plan by the start of its id. One that the caller may not see is as unknown as one that is not there."""
    starting = view.of(Plans).starting(ids.id_prefix("pln", typed))
    found = (each.plan_id for each in starting if is_in_sight(view, seen, each))
    return view.of(Plans)[ids.only(found, typed, Code.UNKNOWN_PLAN, "remit plan list")]


def own_plan(app: App, view: View, caller: Caller, typed: str) -> Plan:
    """Find a plan that the caller may change: one of its own brain, or any for a person in no repository."""
    seen = sight_by_id(app, view, caller)
    plan = find_plan(view, seen, typed)
    if plan.brain_id != seen.own and not seen.owner:
        next_move = "Run it in that brain's checkout, or pass `-C DIR`."
        raise Refusal(Code.BRAIN_MISMATCH, "The plan belongs to another brain.", next_move, id=plan.plan_id)
    return plan


def join_plan(log: Transaction, mission: Mission, expected: tuple[str, ...]) -> None:
    """Make a mission that came after a plan's task a task too. Its id serves as its key."""
    if mission.plan_id:
        task = PlanTask(mission.mission_id, mission.mission_id, None, expected)
        log.append(*add_task(log.of(Plans)[mission.plan_id], task, log.now))


def is_in_sight(view: View, seen: Sight, plan: Plan) -> bool:
    """Whether the caller may see all of it. Its tasks may have followed their clone into another brain."""
    brains = {plan.brain_id, *(view.of(Board)[name].brain_id for name in plan.mission_ids)}
    return all(map(seen.sees, brains)) and seen.shows(*plan.mission_ids)
