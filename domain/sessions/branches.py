"""When an agent's first edit on a branch puts that branch on the board."""

from remit.domain.checkouts import Checkout
from remit.domain.instants import Instant
from remit.domain.missions.letters import Draft, Phase
from remit.domain.secrets import mask
from remit.domain.sessions.agents import Agent
from remit.domain.sessions.match_spawn import matches
from remit.domain.sessions.state import Session
from remit.domain.sessions.steps import TargetSeen


def first_edit(
    session: Session, agent: Agent, brain_id: str, checkout: Checkout, target: str | None, taken: bool, at: Instant
) -> TargetSeen | Draft | None:
    """Draft a mission for a branch, unless an open one has `taken` it. The target gets none, and is remembered.

    A sub-agent's own worktree holds just its task, which names the mission better than the branch does.
    """
    if (branch := checkout.branch) is None:
        return None
    if branch == target:
        return TargetSeen(brain_id, branch, at=at)
    title, delegation_id, known = mask(branch), None, matches(session).get(agent.name)
    if known and known.spawn.asked.brain_id == brain_id and known.spawn.asked.worktree != checkout.root:
        title, delegation_id = known.spawn.asked.title, known.spawn.delegation_id
    return (
        None if taken else Draft(Phase.EXECUTING, agent.name, title=title, branch=branch, delegation_id=delegation_id)
    )
