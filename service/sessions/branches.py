"""Putting work on the board because an agent has begun to edit a branch."""

from msgspec.structs import replace

from remit.domain.missions.events import Opener
from remit.domain.missions.letters import Draft, Phase
from remit.domain.secrets import mask
from remit.domain.sessions.agents import Agent
from remit.domain.sessions.steps import TargetSeen
from remit.projections.board import Board
from remit.service.app import App
from remit.service.brains.binding import Binding
from remit.service.ports.log import View


def open_branch_mission(app: App, agent: Agent, binding: Binding) -> None:
    """Unless the branch has an open mission, or is the target."""
    brain_id, branch = binding.brain.brain_id, binding.checkout.branch
    with app.log.read() as view:
        if branch is None or view.of(Board).on_branch(brain_id, branch):
            return
    # Most first edits are on a branch that has its mission, and need none of this.
    from remit.service.brains.proof import target_of
    from remit.service.missions.lifecycle import start_mission

    target = target_of(app, binding.brain, binding.checkout.root)
    with app.log.transaction() as log:
        if branch == target:
            log.append(TargetSeen(brain_id, branch, at=log.now))
        elif log.of(Board).on_branch(brain_id, branch) is None:
            draft = Draft(Phase.EXECUTING, agent.name, title=mask(branch), branch=branch)
            start_mission(
                app, log, brain_id, Opener.HOOK, _for_task(log, agent, binding, draft) if agent.parent else draft
            )


def _for_task(view: View, agent: Agent, binding: Binding, draft: Draft) -> Draft:
    """A sub-agent's own worktree holds just its task, which names the mission better than the branch does."""
    from remit.domain.sessions.match_spawn import ties
    from remit.domain.sessions.state import session_of

    tie = ties(session_of(view.events(agent.session_id))).get(agent.name)
    if tie and tie.spawn.asked.brain_id == binding.brain.brain_id and tie.spawn.asked.worktree != binding.checkout.root:
        return replace(draft, title=tie.spawn.asked.title, delegation_id=tie.spawn.delegation_id)
    return draft
