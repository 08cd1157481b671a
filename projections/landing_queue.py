"""The candidates in the landing queue, the refusals that stand, and which mission offered each commit."""

from remit.domain.landing.events import (
    LandingEvent,
    LandingGated,
    LandingGateStarted,
    LandingPushed,
    LandingQueued,
    LandingRefused,
    ReceiptImported,
    RefusalCleared,
)
from remit.domain.landing.presses import Press, evolve
from remit.domain.missions.events import LetterPosted, MissionOpened
from remit.projections.projection import Projection
from remit.projections.rows import Table, key

MAX_KEPT_FOR_A_BRANCH = 5


class LandingQueue(Projection):
    version = 3
    folds = (
        *(LandingQueued, LandingGateStarted, LandingGated, LandingRefused, RefusalCleared, ReceiptImported),
        *(LandingPushed, MissionOpened, LetterPosted),
    )
    presses = Table(Press)
    """By mission."""
    offered_by = Table(tuple[str, ...])
    """By commit, the missions whose candidate it is or was, or whose work another's carried, the first first."""
    offered_on = Table(tuple[str, ...])
    """By brain and branch, the last few missions that offered a candidate there."""
    pushed_to = Table(str)
    """By mission, the upstream to which its landing was pushed."""

    def apply(self, event: LandingEvent | MissionOpened | LetterPosted, position: int) -> None:
        before = self.presses.get(event.mission_id)
        if (after := evolve(before, event)) is not before:
            self.presses.put_or_delete(event.mission_id, after)
        if isinstance(event, LandingPushed):
            self.pushed_to.put(event.mission_id, event.upstream)
        if isinstance(event, ReceiptImported) and event.receipt.landed_with:
            self._note_offer(event.receipt.commit, event.mission_id)
        if not isinstance(event, LandingEvent) and (candidate := event.letter.candidate):
            self._note_offer(candidate.commit, event.mission_id)
            if candidate.branch:
                earlier = self.offered_on.get(branch := key(event.brain_id, candidate.branch)) or ()
                self.offered_on.put(branch, tuple(dict.fromkeys((*earlier, event.mission_id)))[-MAX_KEPT_FOR_A_BRANCH:])

    def _note_offer(self, commit: str, mission_id: str) -> None:
        self.offered_by.put(commit, tuple(dict.fromkeys((*(self.offered_by.get(commit) or ()), mission_id))))
