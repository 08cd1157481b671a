"""What came of each mission."""

from remit.domain.landing.events import ReceiptImported
from remit.domain.missions.events import BranchObserved, GateRan, LetterPosted, MissionEvent, WorkReverted
from remit.domain.usage.outcomes import MissionFate, evolve
from remit.projections.projection import Projection
from remit.projections.rows import Table


class Fates(Projection):
    folds = (GateRan, LetterPosted, BranchObserved, ReceiptImported, WorkReverted)
    missions = Table(MissionFate)

    def apply(self, event: MissionEvent | ReceiptImported, position: int) -> None:
        before = self[event.mission_id]
        if (after := evolve(before, event)) != before:
            self.missions.put(event.mission_id, after)

    def __getitem__(self, mission_id: str) -> MissionFate:
        return self.missions.get(mission_id) or MissionFate()
