"""Putting work on the board because an agent has begun to edit a branch."""

from remit.domain.missions.events import Opener
from remit.domain.sessions.agents import Agent
from remit.domain.sessions.steps import TargetSeen
from remit.projections.board import Board
from remit.service.app import App
from remit.service.brains.binding import Binding


def open_branch_mission(app: App, agent: Agent, binding: Binding) -> None:
    """Open a mission for the checked-out branch, if it needs one."""
    brain_id, checkout = binding.brain.brain_id, binding.checkout
    with app.log.read() as view:
        if view.of(Board).on_branch(brain_id, checkout.branch):  # Most have one, and need none of these imports.
            return
    from remit.domain.sessions.branches import first_edit
    from remit.service.brains.proof import target_of
    from remit.service.missions.lifecycle import start_mission

    target = target_of(app, binding.brain, checkout.root)
    with app.log.transaction() as log:
        taken = log.of(Board).on_branch(brain_id, checkout.branch) is not None
        known = None
        if agent.parent:  # A session's own agent came from no spawn, so its edit does not load the session.
            from remit.domain.sessions.match_spawn import matches
            from remit.domain.sessions.state import session_of

            known = matches(session_of(log.events(agent.session_id))).get(agent.name)
        decided = first_edit(agent, known.spawn if known else None, brain_id, checkout, target, taken, log.now)
        if isinstance(decided, TargetSeen):
            log.append(decided)
        elif decided:
            start_mission(app, log, brain_id, Opener.HOOK, decided)
