"""Putting a hooked agent's work on the board. An edit on a branch that has a mission imports no more than this."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from remit.domain.callers import Caller
from remit.domain.sessions.agents import Agent, note_commits, note_target
from remit.projections.board import Board
from remit.service.app import App
from remit.service.brains.binding import Binding, bind
from remit.service.ports.log import Transaction

if TYPE_CHECKING:
    from remit.domain.sessions.branches import SubagentTask


def open_branch_mission(app: App, agent: Agent, binding: Binding, head: str | None = None) -> None:
    """Open a mission for the checked-out branch, if it needs one. Its work comes after `head`, by default the tip."""
    brain_id, checkout = binding.brain.brain_id, binding.checkout
    with app.log.read() as view:
        if (branch := checkout.branch) is None or view.of(Board).on_branch(brain_id, branch):
            return
    from remit.service.brains.proof import target_of
    from remit.service.missions.hooked import start_hooked_mission
    from remit.service.missions.renames import follow_rename

    is_target = branch == target_of(app, binding.brain, checkout.root)
    if not is_target:
        follow_rename(app, binding)
    head = head or app.places.tip(checkout.common_dir, branch)
    with app.log.transaction() as log:
        if is_target:
            log.append(note_target(brain_id, branch, log.now))
        elif log.of(Board).on_branch(brain_id, branch) is None:
            task, clone = _own_task(log, agent, binding), binding.clone_id
            start_hooked_mission(app, log, brain_id, agent.name, branch=branch, task=task, head=head, clone_id=clone)


def record_commits(app: App, caller: Caller, agent: Agent, folders: Sequence[str]) -> list[Binding]:
    """Record that an agent's shell is about to commit in these folders, and give those of the agent's own brain.

    That also shows the work of an agent that edits through no tool. A scratch repository is nobody's mission.
    """
    own, bindings = bind(app, caller), []
    clones = {clone.common_dir: clone.clone_id for clone in own.brain.clones if clone.host == app.host}
    for checkout, count in Counter(map(app.places.locate, folders)).items():
        if checkout and checkout.branch and (clone_id := clones.get(checkout.common_dir)):
            begun = (checkout.branch, app.places.tip(checkout.common_dir, checkout.branch), clone_id, count)
            with app.log.transaction() as log:
                log.append(note_commits(own.brain.brain_id, agent, *begun, log.now))
            bindings.append(Binding(own.brain, checkout, clone_id))
    return bindings


def _own_task(log: Transaction, agent: Agent, binding: Binding) -> "SubagentTask | None":
    if not agent.parent:  # A session's own agent came from no spawn, so its edit does not load the session.
        return None
    from remit.domain.sessions.branches import own_task
    from remit.domain.sessions.match_spawn import matches
    from remit.domain.sessions.state import session_of

    known = matches(session_of(log.events(agent.session_id))).get(agent.name)
    return own_task(known.spawn, binding.brain.brain_id, binding.checkout.root) if known else None
