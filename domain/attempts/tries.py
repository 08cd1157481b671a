"""What follows each of an agent's tries."""

from remit.domain.missions.letters import Reason
from remit.domain.runs.events import RunStatus
from remit.domain.runs.state import RunEnding


def reason_of(ending: RunEnding) -> Reason:
    by_status = {
        RunStatus.TIMEOUT: Reason.TIMEOUT,
        RunStatus.CANCELLED: Reason.CANCELLED,
        RunStatus.BUDGET: Reason.BUDGET,
    }
    return ending.reason or by_status.get(ending.status, Reason.AGENT_FAILED)
