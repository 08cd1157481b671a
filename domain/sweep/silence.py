"""When a mission has been given up."""

from collections.abc import Iterable

from remit.domain.instants import DAY, Instant, plus
from remit.domain.missions.letters import Draft, Phase, Reason
from remit.domain.missions.state import Mission
from remit.domain.presences.events import Presence

SWEEP = "sweep"
"""The author of what a tick writes."""
SILENT_DAYS = 7
CLOSING_LETTER = Draft(Phase.FAILED, SWEEP, f"No letter for {SILENT_DAYS} days.", reason=Reason.ABANDONED)


def silent_before(now: Instant) -> Instant:
    return plus(now, -SILENT_DAYS * DAY)


def is_attended(mission: Mission, live: Iterable[Presence]) -> bool:
    """An agent that works on the mission's branch writes no letters, and has not abandoned it."""
    return mission.branch is not None and any(
        (p.brain_id, p.branch) == (mission.brain_id, mission.branch) for p in live
    )
