"""What follows a mission's final letter, in the same transaction."""

from remit.domain.missions.state import Mission
from remit.projections.delegations import Delegations
from remit.service.app import App
from remit.service.delegation.lifecycle import withdraw
from remit.service.memory.distillates import distil
from remit.service.ports.log import Transaction


def record_end(app: App, log: Transaction, mission: Mission) -> None:
    """Distil the mission, and withdraw a packet that still waits for an agent, since that would never expire."""
    if mission.delegation_id and log.of(Delegations).rows[mission.delegation_id].expires_at is None:
        withdraw(log, mission.delegation_id)
    distil(app, log, mission)
