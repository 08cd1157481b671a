"""Proposing a plan, or more tasks for one. Anyone may, since it starts nothing."""

from collections.abc import Sequence

from msgspec.structs import replace

from remit.domain.callers import Caller
from remit.domain.missions import assignments
from remit.domain.missions.events import Assignment, Opener
from remit.domain.missions.letters import Draft, Phase
from remit.domain.plans import decide
from remit.domain.plans.events import PlanTask
from remit.domain.plans.proposal import PlanProposal, ProposedTask, admitted, mission_ids_by_key
from remit.domain.secrets import admit
from remit.domain.values import Value
from remit.projections.board import Board
from remit.projections.plans import Plans
from remit.service import blocks
from remit.service.app import App
from remit.service.brains.binding import Binding, bind
from remit.service.missions.expected_changes import ExpectedChanges
from remit.service.missions.lifecycle import start_mission
from remit.service.missions.plan_lookup import own_plan
from remit.service.ports.log import View


class ProposedMission(Value, frozen=True):
    key: str
    mission_id: str


class Proposed(Value, frozen=True):
    plan_id: str
    missions: list[ProposedMission]


def propose(app: App, caller: Caller, proposal: PlanProposal, to: str | None = None) -> Proposed:
    """Open a mission for each task, or none: in a new plan, or in the one whose id begins with `to`."""
    proposal, binding = admitted(proposal, is_new=to is None), bind(app, caller)
    brain_id, new_ids = binding.brain.brain_id, [app.new_id("msn") for _ in proposal.tasks]
    with app.log.read() as view:
        plan_id = app.new_id("pln") if to is None else own_plan(app, view, caller, to).plan_id
        _ids_by_key(view, plan_id, proposal.tasks, new_ids)  # What can be refused at once is.
    tasks, surveys = [_rooted(app, binding, task) for task in proposal.tasks], ExpectedChanges(app, binding)
    expected = [surveys.of(task.title, task.brief, task.paths, task.fences) for task in tasks]

    with app.log.transaction() as log:
        ids = _ids_by_key(log, plan_id, tasks, new_ids)
        if to is None:
            log.append(decide.propose(plan_id, brain_id, proposal.title or "", caller.named, log.now))
        for task, mission_id, paths in zip(tasks, new_ids, expected, strict=True):
            block = blocks.main_block(log, brain_id, paths)
            draft = Draft(Phase.JUDGING, caller.agent, title=task.title, block_id=block.block_id if block else None)
            start_mission(app, log, brain_id, Opener.AGENT, draft, mission_id=mission_id, clone_id=binding.clone_id)
            added = PlanTask(task.key, mission_id, task.runner, paths)
            log.append(*decide.add_task(log.of(Plans)[plan_id], added, log.now))
        for task, mission_id in zip(tasks, new_ids, strict=True):
            after, board = tuple(ids[key.lower()] for key in task.after), log.of(Board)
            given = Assignment(task.brief, after, task.paths, task.fences, plan_id)
            log.append(
                *assignments.assign(board[mission_id], Assignment(), given, board.in_place_of, caller.agent, log.now)
            )
    return Proposed(plan_id, [ProposedMission(task.key, name) for task, name in zip(tasks, new_ids, strict=True)])


def _ids_by_key(view: View, plan_id: str, tasks: Sequence[ProposedTask], new_ids: Sequence[str]) -> dict[str, str]:
    plan = view.of(Plans).plans.get(plan_id)
    return mission_ids_by_key(tasks, new_ids, {each.key: each.mission_id for each in plan.tasks} if plan else {})


def _rooted(app: App, binding: Binding, task: ProposedTask) -> ProposedTask:
    """Read its paths from the repository's root, so that a plan means the same wherever it is added from."""
    checkout = binding.checkout

    def rooted(patterns: Sequence[str]) -> tuple[str, ...]:
        return tuple(app.places.repository_path(checkout, checkout.root, admit(each, "path")) for each in patterns)

    return replace(task, paths=rooted(task.paths), fences=rooted(task.fences))
