"""A plan as the Hall shows it, with its candidates."""

from remit.domain.attempts.state import needs_work
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.missions.letters import Phase
from remit.domain.refusals import Code
from remit.domain.runners.events import Runner
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.service.missions.dependency_graph import dependencies
from remit.service.missions.plan_lookup import find_plan
from remit.service.queries.landing_preview import CandidateCard, LandingPreviews
from remit.service.queries.landing_queue import QueueItem, queue_of
from remit.service.queries.mission_states import MissionStates
from remit.service.queries.plans import PlanView, plan_view
from remit.service.runners.trust import usable


class PlanPage(PlanView, frozen=True):
    """A plan, with what the owner can do about it."""

    runners: list[Runner]
    has_work_left: bool
    cards: list[CandidateCard]
    """The candidates that wait, with those outside the plan that they are built on."""
    queue: list[QueueItem]

    @property
    def lacks_money(self) -> bool:
        return any(each.waits and each.waits.code == Code.CAP_REACHED for each in self.plan.missions)


def plan_page(states: MissionStates, typed: str) -> PlanPage:
    app, view = states.app, states.view
    plan = find_plan(view, OWNERS_SIGHT, typed)
    shown, missions = plan_view(states, plan), [view.of(Board)[name] for name in plan.mission_ids]
    runners = usable(app, view, view.of(Brains)[plan.brain_id]) if shown.terms else []
    builders = [each for each in runners if each.spec.may_build]
    under = (each for own in missions if not own.phase.final for each in dependencies(view).ancestors(own))
    stack, previews = {each.mission_id: each for each in (*missions, *under)}, LandingPreviews(app, view)
    cards = [previews.card(each) for each in stack.values() if each.phase is Phase.MERGE_WAIT]
    queue = [each for each in queue_of(app, view, [plan.brain_id]) if each.mission_id in stack]
    return PlanPage(shown.plan, shown.terms, builders, any(map(needs_work, missions)), cards, queue)
