"""What a plan would run today, and what comes next for a mission that is in a plan or comes after another."""

from functools import cache

from remit.domain.attempts.events import Order
from remit.domain.attempts.waits import Wait
from remit.domain.missions.events import TurnTaken
from remit.domain.missions.state import Mission
from remit.domain.plans import decide, turns
from remit.domain.plans.events import PlanTask, TaskTerms, Terms
from remit.domain.plans.next_order import TaskFacts, next_order
from remit.domain.plans.state import Plan
from remit.projections.attempts import Attempts
from remit.projections.blocks import Blocks
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.plans import Plans
from remit.projections.runners import Runners
from remit.service.app import App
from remit.service.brains.proof import gate_of, target_of
from remit.service.missions.dependency_graph import dependencies
from remit.service.ports.log import View


def turns_to_take(view: View, plan: Plan) -> list[TurnTaken]:
    """List the turns that starting the plan now would add."""
    tasks = [view.of(Board)[name] for name in plan.mission_ids]
    expected = {task.mission_id: task.expected_change for task in plan.tasks}
    return turns.expected_turns(tasks, expected, dependencies(view), view.now)


class PlanTerms:
    """Reads terms for one view of the log. Each brain's gates are read once."""

    def __init__(self, app: App, view: View) -> None:
        self.app, self.view = app, view
        self._of_brain = cache(self._read_brain)

    def of(self, plan: Plan) -> Terms:
        today = self._of_brain(plan.brain_id)
        return Terms(tuple(map(self._of_task, plan.tasks)), today.gates, today.setup, today.target)

    def task_order(self, mission: Mission) -> Order | Wait | None:
        """Give the order that the mission's plan has for it, or say why the plan's start does not cover it."""
        if mission.plan_id is None:
            return None
        plan, view = self.view.of(Plans)[mission.plan_id], self.view
        if plan.task(mission.mission_id) is None:
            return None
        # The repository is asked only where it can answer, which is not about the past or on another host.
        is_here = view is view.present and plan.mandate and plan.mandate.host == self.app.host
        today = self._of_brain(plan.brain_id) if is_here else None
        revision = decide.revision_of(view.events(mission.mission_id))
        return decide.task_order(plan, mission, revision, today, view.of(Runners).runners.range())

    def next_for(self, mission: Mission) -> Order | Wait | None:
        """Give the order that is due for a mission, or say what it waits for. None if nobody has asked for one."""
        view, name = self.view, mission.mission_id
        plan = view.of(Plans)[mission.plan_id] if mission.plan_id else None
        facts = TaskFacts(
            attempts=view.of(Attempts).of_mission(name),
            held=view.of(Attempts).holds.get(name),
            plan=plan,
            predecessors=dependencies(view).wait_of(mission),
        )
        return next_order(mission, facts, lambda: self.task_order(mission))

    def _of_task(self, task: PlanTask) -> TaskTerms:
        runner = self.view.of(Runners).named(task.runner) if task.runner else None
        revision = decide.revision_of(self.view.events(task.mission_id))
        return TaskTerms(task.mission_id, revision, decide.pin(runner) if runner else None)

    def _read_brain(self, brain_id: str) -> Terms:
        app, brain = self.app, self.view.of(Brains)[brain_id]
        if (clone := brain.primary(app.host)) is None:
            return Terms((), (), brain.settings.setup, brain.settings.target)
        gated = (block for block in self.view.of(Blocks).of_brain(brain_id) if block.ratified and block.shape.gate)
        gates = filter(None, (gate_of(app, brain, block, clone.root) for block in (None, *gated)))
        commands = tuple(dict.fromkeys(gate.command for gate in gates))
        return Terms((), commands, brain.settings.setup, target_of(app, brain, clone.root))
