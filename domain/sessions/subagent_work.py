"""Which sub-agents' work is part of a mission."""

from remit.domain.callers import top_level_name
from remit.domain.delegation.state import DelegationState
from remit.domain.missions.state import Mission


def is_part_of(delegation: DelegationState, mission: Mission) -> bool:
    """Whether a delegation that was made on a mission's branch, about its time, is part of it.

    A mission opens at the first edit, so its own agent's delegations may be older. On the target only those count.
    """
    is_too_late = mission.phase.final and delegation.created_at > mission.updated_at
    if is_too_late or delegation.brain_id != mission.brain_id or delegation.mission_id:
        return False
    agents = {top_level_name(name) for name in (delegation.agent, delegation.subagent) if name}
    is_own = top_level_name(mission.opened_by or "") in agents
    is_meanwhile = (delegation.debriefed_at or delegation.expires_at or mission.opened_at) >= mission.opened_at
    return is_own or (is_meanwhile and mission.branch is not None)
