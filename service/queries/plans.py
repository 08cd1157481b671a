"""Plans, each with its graph of tasks."""

from collections.abc import Iterable

from msgspec.structs import replace

from remit.domain.attempts.waits import Wait
from remit.domain.brains.sight import Sight
from remit.domain.callers import Caller
from remit.domain.instants import Instant
from remit.domain.missions.derived_state import MissionState
from remit.domain.missions.events import TurnTaken
from remit.domain.plans.decide import notes_for_runner
from remit.domain.plans.events import PlanTask, Terms
from remit.domain.plans.state import Plan, PlanState
from remit.domain.plans.turns import depths
from remit.domain.refusals import Code, Refusal
from remit.domain.runs.cost import Cost
from remit.domain.stamps import digest
from remit.domain.values import Value
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.plans import Plans
from remit.service.app import App
from remit.service.brains.binding import sight, sight_by_id
from remit.service.missions.lookup import assignment_of, letters_of
from remit.service.missions.plan_lookup import find_plan, is_in_sight
from remit.service.ports.log import At, View
from remit.service.queries.mission_states import MissionStates, reading_states
from remit.service.queries.plan_terms import PlanTerms, turns_to_take
from remit.service.queries.runner_work import mission_cost


class Turn(Value, frozen=True):
    """A task that goes on top of another only because both change these files."""

    key: str
    behind: str
    paths: tuple[str, ...]


class TaskView(Value, frozen=True):
    key: str
    mission_id: str
    title: str
    brief: str | None
    notes: list[str]
    """All else that its runner would be told: what was posted since, and a title too long for a list."""
    after: list[str]
    """Keys, or the ids of missions outside the plan."""
    paths: tuple[str, ...]
    fences: tuple[str, ...]
    runner: str | None
    depth: int
    """How many tasks must go before it, one after the other."""
    state: MissionState
    waits: Wait | None
    reason: str | None
    """Why it failed."""
    last_words: str | None
    question: str | None
    is_started: bool
    """The plan runs, and its start covers the task as it is now."""
    cost_usd: float | None
    cost: Cost
    """With that of the failed missions whose place it took."""

    @property
    def awaits_a_start(self) -> bool:
        return not self.is_started and self.state in (MissionState.QUEUED, MissionState.BLOCKED)


class PlanSummary(Value, frozen=True):
    plan_id: str
    brain_id: str
    brain: str
    title: str
    state: PlanState
    proposed_by: str | None
    proposed_at: Instant
    stopped_by: str | None
    runner: str | None
    budget_usd: float | None
    cost_usd: float | None
    cost: Cost
    missions: list[TaskView]
    """Each comes after all that it waits for."""
    turns: list[Turn]


class PlanView(Value, frozen=True):
    plan: PlanSummary
    terms: Terms | None
    """What a start would be bound to. The past has none."""

    @property
    def shown(self) -> str | None:
        return digest(self.terms) if self.terms else None


def show(app: App, caller: Caller, typed: str | None, at: At = None) -> PlanView:
    """Give the plan whose id begins with `typed`, or else the newest that `list_plans` gives."""
    with reading_states(app, at) as states:
        view = states.view
        if typed is not None:
            return plan_view(states, find_plan(view, sight_by_id(app, view, caller), typed))
        if newest := next(iter(_plans_here(app, view, caller)), None):
            return plan_view(states, newest)
        raise Refusal(Code.UNKNOWN_PLAN, "There is no plan here.", "Propose one with `remit plan add FILE`.")


def list_plans(app: App, caller: Caller, at: At = None) -> list[PlanSummary]:
    """List the plans of the caller's brain or, outside any, of all that it may see. The newest is first."""
    with reading_states(app, at) as states:
        return summaries(states, _plans_here(app, states.view, caller))


def plans_in(view: View, seen: Sight) -> list[Plan]:
    return [each for each in view.of(Plans).all() if is_in_sight(view, seen, each)]


def summaries(states: MissionStates, plans: Iterable[Plan]) -> list[PlanSummary]:
    terms = PlanTerms(states.app, states.view)
    return [_summary(states.view, plan, states, terms) for plan in plans]


def open_plans(states: MissionStates, seen: Sight, limit: int) -> list[PlanSummary]:
    """List the newest plans that have a task which has not ended."""
    view = states.view
    names = {each.plan_id for each in view.of(Board).linked_in(None) if each.plan_id}
    plans = sorted((view.of(Plans)[name] for name in names), key=lambda each: each.proposed_at, reverse=True)
    return summaries(states, [each for each in plans if is_in_sight(view, seen, each)][:limit])


def plan_view(states: MissionStates, plan: Plan) -> PlanView:
    app, view = states.app, states.view
    return PlanView(summaries(states, [plan])[0], PlanTerms(app, view).of(plan) if view is view.present else None)


def _plans_here(app: App, view: View, caller: Caller) -> list[Plan]:
    seen = sight(app, view, caller)
    return [each for each in plans_in(view, seen) if seen.own in (None, each.brain_id)]


def _summary(view: View, plan: Plan, states: MissionStates, terms: PlanTerms) -> PlanSummary:
    board, keys = view.of(Board), {task.mission_id: task.key for task in plan.tasks}

    states.current([board[name] for name in keys])

    def key_of(mission_id: str) -> str:
        name = board.in_place_of(mission_id).mission_id
        return keys.get(name, name)

    def task_view(task: PlanTask) -> TaskView:
        mission, assigned = board[task.mission_id], assignment_of(view, task.mission_id)
        summary = states.summary(mission)
        spent_on = (task.mission_id, *(name for name in plan.retried if key_of(name) == task.key))
        cost = sum((mission_cost(view, name) for name in spent_on), Cost())
        return TaskView(
            key=task.key,
            mission_id=task.mission_id,
            title=mission.title,
            brief=assigned.brief,
            notes=notes_for_runner(mission, letters_of(view, task.mission_id)),
            after=list(map(key_of, mission.after)),
            paths=assigned.paths,
            fences=assigned.fences,
            runner=task.runner,
            depth=0,
            state=summary.state,
            waits=summary.waits and _by_key(summary.waits, keys),
            reason=mission.reason,
            last_words=summary.last_words,
            question=summary.question,
            is_started=plan.mandate is not None and not isinstance(terms.task_order(mission), Wait),
            cost_usd=cost.usd if cost else None,
            cost=cost,
        )

    taken = (event for name in keys for event in view.events(name) if isinstance(event, TurnTaken))
    turns = [Turn(keys[x.mission_id], key_of(x.behind), x.paths) for x in (*taken, *turns_to_take(view, plan))]
    tasks = list(map(task_view, plan.tasks))
    depth = depths({x.key: [*x.after, *(turn.behind for turn in turns if turn.key == x.key)] for x in tasks})
    cost, mandate = sum((each.cost for each in tasks), Cost()), plan.mandate
    return PlanSummary(
        plan_id=plan.plan_id,
        brain_id=plan.brain_id,
        brain=view.of(Brains)[plan.brain_id].name,
        title=plan.title,
        state=plan.state(board[name].phase for name in plan.mission_ids),
        proposed_by=plan.proposed_by,
        proposed_at=plan.proposed_at,
        stopped_by=plan.stopped_by,
        runner=mandate.runner.runner if mandate else None,
        budget_usd=mandate.budget_usd if mandate else None,
        cost_usd=cost.usd if cost else None,
        cost=cost,
        missions=sorted((replace(each, depth=depth[each.key]) for each in tasks), key=lambda each: each.depth),
        turns=turns,
    )


def _by_key(waits: Wait, keys: dict[str, str]) -> Wait:
    message = waits.message
    for mission_id, key in keys.items():
        message = message.replace(mission_id, key)
    return replace(waits, message=message)
