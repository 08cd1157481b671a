"""Giving an agent a packet that is already on the record."""

from remit.service.delegation.lookup import load_delegation
from remit.service.ports.log import View


def stored_prompt(view: View, delegation_id: str) -> str:
    from remit.service.memory.isolation import screened_prompt  # Most spawns compose a packet of their own.

    delegation = load_delegation(view, delegation_id)
    return screened_prompt(view, delegation.brain_id, delegation.packet)
