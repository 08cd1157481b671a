"""Recording what an agent has left as its turn ends, while its branch and worktree are still there to be seen."""

from msgspec.structs import replace

from remit.domain.callers import Caller
from remit.domain.sessions.agents import Agent
from remit.domain.sessions.steps import CommitBegun, EditSeen
from remit.projections.steps import Steps
from remit.service.app import App
from remit.service.brains.binding import Binding, bind


def observe_left_work(app: App, caller: Caller, agent: Agent, *, was_at_work: bool = True) -> None:
    """Observe the missions that an agent last worked on. One that has only read costs no git process."""
    if app.places.locate(caller.cwd) is None:  # A session may end by removing its worktree.
        return
    binding = bind(app, caller)
    brain_id = binding.brain.brain_id
    with app.log.read() as view:
        steps = view.of(Steps)
        edit, commit = steps.last_edit(brain_id, agent.name), steps.last_commit(brain_id, agent.name)
    if not (signs := [each for each in (edit, commit) if each]):
        return
    from remit.projections.board import Board
    from remit.service.missions.observation import BranchObserver, observe_mission
    from remit.service.missions.target_work import follow_target_work

    if edit and edit.worktree != binding.checkout.root and app.places.locate(edit.worktree):
        binding = bind(app, replace(caller, cwd=edit.worktree))
    _follow_switch(app, agent, binding, max(signs, key=lambda each: each.at))
    if edit and edit.branch == binding.checkout.branch:
        _follow_reuse(app, agent, binding, edit)
    with app.log.read() as view:
        branches = dict.fromkeys((binding.checkout.branch, *(each.branch for each in signs)))
        missions = [view.of(Board).on_branch(brain_id, branch) for branch in branches]
    for mission in filter(None, missions):
        observe_mission(app, mission.mission_id)
    if None in missions:
        follow_target_work(app, BranchObserver(app), agent.name if was_at_work else None)


def _follow_reuse(app: App, agent: Agent, binding: Binding, edit: EditSeen) -> None:
    """Open a mission for a branch on which the agent went on editing after the last one ended."""
    from remit.service.missions.branch_ends import last_end_on
    from remit.service.sessions.branches import open_branch_mission

    with app.log.read() as view:
        ended_at = last_end_on(view, binding.brain.brain_id, edit.branch)
    if ended_at and ended_at < edit.at:
        open_branch_mission(app, agent, binding)


def _follow_switch(app: App, agent: Agent, binding: Binding, last: EditSeen | CommitBegun) -> None:
    """Open a mission for a branch that the agent made after its last edit, and committed on."""
    checkout = binding.checkout
    if checkout.branch in (None, last.branch):
        return
    from remit.domain.missions import reflogs
    from remit.service.sessions.branches import open_branch_mission

    moves = app.branches.reader(checkout.root, checkout.common_dir).moves(f"refs/heads/{checkout.branch}")
    if reflogs.was_made_since(moves, last.at):
        open_branch_mission(app, agent, binding, head=moves[0].new)
