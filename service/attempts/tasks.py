"""Starting the missions that are in a plan, or come after another."""

from collections.abc import Iterator

from remit.domain.attempts.capacity import Capacity
from remit.domain.attempts.events import Hold, Order, Role
from remit.domain.attempts.plan import StartRequest
from remit.domain.attempts.state import Attempt, is_busy, needs_work
from remit.domain.attempts.waits import Wait
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.projections.attempts import Attempts
from remit.projections.board import Board
from remit.projections.plans import Plans
from remit.service.app import App
from remit.service.ports.log import View
from remit.service.queries.plan_terms import PlanTerms


def requests(app: App, view: View, room: Capacity) -> Iterator[StartRequest]:
    """List those that are due an attempt on this host, the oldest first."""
    attempts, terms = view.of(Attempts), PlanTerms(app, view)
    for mission in filter(needs_work, view.of(Board).linked_in(None)):
        unended = attempts.open_for(mission.mission_id)  # Only its own host can drop one that is no longer wanted.
        if is_busy(unended, mission) or {_host_of(view, mission), *(each.host for each in unended)} != {app.host}:
            continue
        if isinstance(order := terms.next_for(mission), Order):
            checked = _checked(app, view, mission, order) if room.fits(order) else order
            if checked:
                yield StartRequest(mission, checked, attempts.holds.get(mission.mission_id))


def require_covered(app: App, view: View, attempt: Attempt) -> None:
    """Refuse to pay for a task that has changed since its plan was started, as it can while its attempt prepares."""
    order = attempt.order
    if order.plan_id is None or order.role is not Role.BUILD:
        return
    planned = PlanTerms(app, view).task_order(view.of(Board)[attempt.mission_id])
    if isinstance(planned, Wait):
        raise Refusal(Code.STALE_SCOPE, planned.message, planned.next_move)


def _host_of(view: View, mission: Mission) -> str | None:
    """Name the host on which its plan was started, or else the one that has its branch."""
    if mission.plan_id and (mandate := view.of(Plans)[mission.plan_id].mandate):
        return mandate.host
    return next((each.host for each in reversed(view.of(Attempts).of_mission(mission.mission_id))), None)


def _checked(app: App, view: View, mission: Mission, order: Order) -> Order | Hold | None:
    """Give the order, or why it cannot start. None if its checks failed lately, and nothing has changed since."""
    from remit.service.attempts.preflight import base_to_start  # A plan that waits does not get this far.

    started_at = view.of(Plans)[mission.plan_id].started_at if mission.plan_id else None
    base = base_to_start(app, view, mission, order, started_at)
    return base if base is None or isinstance(base, Hold) else order
