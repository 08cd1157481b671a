"""The state in which people see a mission. It is derived from the facts each time, and never stored."""

from enum import StrEnum

from remit.domain.missions.branches import BranchWork
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.domain.values import Value


class MissionState(StrEnum):
    """Where a mission stands. The members are in the order in which they are tried."""

    LANDED = "landed"
    STAMPED = "stamped"
    """It has a receipt, but is not in the target."""
    FAILED = "failed"
    NEEDS_YOU = "needs_you"
    MERGED = "merged"
    """All its work is in the target or its upstream, with no stamp."""
    IN_REVIEW = "in_review"
    WAITING = "waiting"
    WORKING = "working"
    BLOCKED = "blocked"
    UNCOMMITTED = "uncommitted"
    RED = "red"
    READY = "ready"
    """Its newest commit has not been gated."""
    GONE = "gone"
    """It was worked on, and its branch no longer exists or holds nothing."""
    QUEUED = "queued"


class StateFacts(Value, frozen=True, kw_only=True):
    """What a mission's state follows from, beside its phase."""

    work: BranchWork | None = None
    """None if its branch has never been seen."""
    left_on_branch: bool = False
    """The owner stamped it without landing it."""
    has_open_question: bool = False
    has_pull_request: bool = False
    """One that the owner opened through Remit."""
    agent_at_work: bool = False
    gate_at_work: bool = False
    is_blocked: bool = False
    """It waits for another mission, a slot, money or a runner."""
    newest_is_red: bool = False


def state_of(mission: Mission, facts: StateFacts) -> MissionState:
    """Give the first state that fits."""
    work, phase = facts.work or BranchWork(), mission.phase
    is_merged = work.merged_into is not None
    fits = {
        MissionState.LANDED: phase is Phase.LANDED and (is_merged or not facts.left_on_branch),
        MissionState.STAMPED: phase is Phase.LANDED,
        MissionState.FAILED: phase is Phase.FAILED,
        MissionState.NEEDS_YOU: facts.has_open_question,
        MissionState.MERGED: is_merged,
        MissionState.IN_REVIEW: facts.has_pull_request,
        MissionState.WAITING: phase is Phase.MERGE_WAIT,
        MissionState.WORKING: facts.agent_at_work or facts.gate_at_work,
        MissionState.BLOCKED: facts.is_blocked,
        MissionState.UNCOMMITTED: work.is_dirty,
        MissionState.RED: work.is_on_branch and facts.newest_is_red,
        MissionState.READY: work.is_on_branch,
        MissionState.GONE: work.commit is not None or (facts.work is not None and phase is not Phase.JUDGING),
        MissionState.QUEUED: True,
    }
    return next(state for state, does_fit in fits.items() if does_fit)
