"""Giving an agent a packet that is already on the record."""

from remit.service.app import App
from remit.service.delegation.excerpts import with_excerpts
from remit.service.delegation.lookup import load_delegation


def shown_prompt(app: App, delegation_id: str) -> str:
    """The prompt with its excerpts, as the agent's worktree has them now."""
    from remit.service.memory.isolation import screened_prompt  # Most spawns compose a packet of their own.

    with app.log.read() as view:
        delegation = load_delegation(view, delegation_id)
        prompt = screened_prompt(view, delegation.brain_id, delegation.packet)
    return with_excerpts(app, delegation.packet, prompt, delegation.baseline.root)
