"""Giving an agent a packet that is already on the record."""

from remit.service.delegation.lookup import load_delegation
from remit.service.memory.isolation import screened
from remit.service.memory.reader import sight_from
from remit.service.ports.log import View


def stored_prompt(view: View, delegation_id: str) -> str:
    delegation = load_delegation(view, delegation_id)
    return screened(view, sight_from(view, delegation.brain_id), delegation.packet).prompt_markdown
