"""The candidates in the landing queue, the refusals that stand, and which mission offered each commit."""

from remit.domain.landing.events import (
    LandingEvent,
    LandingGated,
    LandingGateStarted,
    LandingQueued,
    LandingRefused,
    ReceiptImported,
    RefusalCleared,
)
from remit.domain.landing.presses import Press, evolve
from remit.domain.missions.events import LetterPosted, MissionOpened
from remit.projections.projection import Projection
from remit.projections.rows import Table


class LandingQueue(Projection):
    folds = (
        *(LandingQueued, LandingGateStarted, LandingGated, LandingRefused, RefusalCleared, ReceiptImported),
        *(MissionOpened, LetterPosted),
    )
    presses = Table(Press)
    """By mission."""
    offered_by = Table(tuple[str, ...])
    """By commit, the missions whose candidate it is or was, the first to offer it first."""

    def apply(self, event: LandingEvent | MissionOpened | LetterPosted, position: int) -> None:
        before = self.presses.get(event.mission_id)
        if (after := evolve(before, event)) is not before:
            self.presses.put_or_delete(event.mission_id, after)
        if not isinstance(event, LandingEvent) and (candidate := event.letter.candidate):
            earlier = self.offered_by.get(candidate.commit) or ()
            self.offered_by.put(candidate.commit, tuple(dict.fromkeys((*earlier, event.mission_id))))
