"""Starting a plan, and stopping it."""

from remit.domain.attempts import decide as attempts
from remit.domain.attempts.events import Recall, Role
from remit.domain.attempts.state import Attempt
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.callers import Caller, require_owner
from remit.domain.plans import decide
from remit.domain.plans.events import Mandate
from remit.domain.plans.state import Plan
from remit.domain.runners.events import Runner
from remit.domain.runners.trust import require_usable
from remit.domain.stamps import Stamp
from remit.projections.attempts import Attempts
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.plans import Plans
from remit.projections.runners import Runners
from remit.service.app import App
from remit.service.attempts import tick
from remit.service.brains.binding import follow_origins, primary_root
from remit.service.missions.plan_lookup import find_plan, own_plan
from remit.service.ports.log import View
from remit.service.queries.plan_terms import PlanTerms, turns_to_take


def start(
    app: App,
    caller: Caller,
    typed: str,
    runner: str,
    budget_usd: float | None = None,
    shown: str | None = None,
    *,
    wait: bool = False,
) -> str:
    require_owner(caller, "start a plan")
    with app.log.read() as view:
        plan_id = own_plan(app, view, caller, typed).plan_id
    order_plan(app, plan_id, runner, budget_usd, shown)
    if wait:
        with app.log.read() as view:
            mission_ids = view.of(Plans)[plan_id].mission_ids
        tick.wait(app, mission_ids)
    return plan_id


def order_plan(
    app: App, plan_id: str, name: str, budget_usd: float | None, shown: str | None, stamp: Stamp | None = None
) -> None:
    """Let the named runner do the plan, if that is still as it was `shown`, and start the tasks that have room."""
    follow_origins(app)
    tick.reap(app)
    with app.log.read() as view:
        plan = find_plan(view, OWNERS_SIGHT, plan_id)
        primary_root(app, view.of(Brains)[plan.brain_id])
        for task in plan.tasks:
            if task.runner and not view.of(Board)[task.mission_id].phase.final:
                _builder(app, view, plan, task.runner)
        pinned = decide.pin(_builder(app, view, plan, name))
        mandate = Mandate(PlanTerms(app, view).of(plan), pinned, budget_usd, app.host)
    with app.log.transaction() as log:
        plan = log.of(Plans)[plan.plan_id]
        log.append(*decide.start(plan, mandate, shown, stamp, log.now), *turns_to_take(log, plan))
        # They were ordered on the last start's terms, and are ordered again on these.
        queued = (each for each in _attempts_of(log, plan) if not each.running and each.order.role is not Role.JUDGE)
        log.append(*attempts.recall(queued, Recall.PLAN_STOPPED, log.now))
    tick.drain(app)


def stop(app: App, caller: Caller, typed: str) -> str:
    """Stop a plan. Anyone of its brain may, as anyone may cancel a mission."""
    with app.log.read() as view:
        plan_id = own_plan(app, view, caller, typed).plan_id
    stop_plan(app, plan_id, caller.named, for_agent=bool(caller.marker))
    return plan_id


def stop_plan(app: App, plan_id: str, by: str | None, stamp: Stamp | None = None, *, for_agent: bool = False) -> None:
    """Recall the plan's attempts, and return once those on this host have ended and kept their work."""
    with app.log.transaction() as log:
        plan = find_plan(log, OWNERS_SIGHT, plan_id)
        recalled = _attempts_of(log, plan)
        log.append(*decide.stop(plan, by, stamp, log.now), *attempts.recall(recalled, Recall.PLAN_STOPPED, log.now))
    tick.await_end(app, recalled, for_agent=for_agent)


def _builder(app: App, view: View, plan: Plan, name: str) -> Runner:
    runner = require_usable(view.of(Runners).named(name), view.of(Brains)[plan.brain_id], app.specs.digest, name)
    return decide.require_builder(runner)


def _attempts_of(view: View, plan: Plan) -> list[Attempt]:
    return [each for each in view.of(Attempts).open() if each.order.plan_id == plan.plan_id]
