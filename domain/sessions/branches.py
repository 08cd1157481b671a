"""When an agent's first edit on a branch puts that branch on the board."""

from typing import TYPE_CHECKING

from remit.domain.checkouts import Checkout
from remit.domain.instants import Instant
from remit.domain.missions.letters import Draft, Phase
from remit.domain.secrets import mask
from remit.domain.sessions.agents import Agent
from remit.domain.sessions.steps import TargetSeen

if TYPE_CHECKING:
    from remit.domain.sessions.state import Spawn


def first_edit(
    agent: Agent, own: "Spawn | None", brain_id: str, checkout: Checkout, target: str | None, taken: bool, at: Instant
) -> TargetSeen | Draft | None:
    """Draft a mission for a branch, unless an open one has `taken` it. The target gets none, and is remembered.

    A sub-agent's own worktree holds just its task, which names the mission better than the branch does.
    """
    if (branch := checkout.branch) is None:
        return None
    if branch == target:
        return TargetSeen(brain_id, branch, at=at)
    if taken:
        return None
    title, delegation_id = mask(branch), None
    if own and own.asked.brain_id == brain_id and own.asked.worktree != checkout.root:
        title, delegation_id = own.asked.title, own.delegation_id
    return Draft(Phase.EXECUTING, agent.name, title=title, branch=branch, delegation_id=delegation_id)
