"""The state in which people see a mission. It is derived from the facts each time, and never stored."""

from enum import StrEnum

from msgspec.structs import replace

from remit.domain.missions.branches import BranchWork
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.domain.presences.events import Intent, Presence
from remit.domain.values import Value

_UNSEEN = BranchWork()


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


BY_URGENCY = [
    *(MissionState.NEEDS_YOU, MissionState.WAITING, MissionState.MERGED, MissionState.READY, MissionState.RED),
    *(MissionState.UNCOMMITTED, MissionState.BLOCKED, MissionState.IN_REVIEW, MissionState.WORKING),
    *(MissionState.QUEUED, MissionState.GONE, MissionState.FAILED, MissionState.STAMPED, MissionState.LANDED),
]
"""The order in which the states are shown: what needs the owner comes first."""


class StateFacts(Value, frozen=True, kw_only=True):
    """What a mission's state follows from, beside its phase and what git showed of its work."""

    left_on_branch: bool = False
    """The owner stamped it without landing it."""
    has_open_question: bool = False
    has_pull_request: bool = False
    """One that the owner opened through Remit."""
    agent_at_work: bool = False
    gate_at_work: bool = False
    gate_is_queued: bool = False
    is_blocked: bool = False
    """It waits for another mission, a slot, money or a runner."""


def state_of(mission: Mission, facts: StateFacts) -> MissionState:
    """Give the first state that fits."""
    work, phase = mission.work or _UNSEEN, mission.phase
    was_worked_on = work.commit is not None or work.may_be_merged or (work.is_gone and phase is not Phase.JUDGING)
    fits = (
        (MissionState.LANDED, phase is Phase.LANDED and (mission.is_merged or not facts.left_on_branch)),
        (MissionState.STAMPED, phase is Phase.LANDED),
        (MissionState.FAILED, phase is Phase.FAILED),
        (MissionState.NEEDS_YOU, facts.has_open_question),
        (MissionState.MERGED, mission.is_merged),
        (MissionState.IN_REVIEW, facts.has_pull_request),
        (MissionState.WAITING, phase is Phase.MERGE_WAIT),
        (MissionState.WORKING, facts.agent_at_work or facts.gate_at_work),
        (MissionState.BLOCKED, facts.is_blocked or facts.gate_is_queued),
        (MissionState.UNCOMMITTED, work.is_dirty),
        (MissionState.RED, _newest_is_red(mission, work)),
        (MissionState.READY, work.is_on_branch),
        (MissionState.GONE, was_worked_on),
    )
    for state, does_fit in fits:
        if does_fit:
            return state
    return MissionState.QUEUED


def state_without_gates(mission: Mission, facts: StateFacts) -> MissionState:
    """Give the state that a mission would be in if no gate waited or ran for it."""
    return state_of(mission, replace(facts, gate_at_work=False, gate_is_queued=False))


def is_left_for_the_gate(mission: Mission, facts: StateFacts) -> bool:
    """Whether a branch of its own has a commit that is neither red nor the candidate, and nobody is at work there."""
    work, candidate = mission.work or _UNSEEN, mission.candidate
    if mission.branch is None or mission.runner_id or mission.synthetic or facts.agent_at_work:
        return False
    state = state_without_gates(mission, facts)
    is_tip = work.is_on_branch and work.commit == work.tip
    is_new = is_tip and work.commit not in (mission.red_commit, candidate and candidate.commit)
    return is_new and state in (MissionState.READY, MissionState.WAITING)


def is_at_work(presence: Presence) -> bool:
    """Whether a live agent is at work on its branch. A hooked one is for as long as its turn lasts."""
    return presence.busy or (presence.process is None and not presence.hooked and presence.intent is Intent.MUTATE)


def _newest_is_red(mission: Mission, work: BranchWork) -> bool:
    """Compare with the mission's newest commit. With no branch to watch, that is the one that was last gated."""
    if mission.red_commit is None or mission.branch is None:
        return mission.red_commit is not None
    return mission.work is None or (work.is_on_branch and work.commit == mission.red_commit)
