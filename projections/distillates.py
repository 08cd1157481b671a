"""What ended missions left, added up for each brain."""

from collections.abc import Iterable
from enum import StrEnum

from remit.domain.instants import Instant
from remit.domain.memory.events import Distilled, MissionOutcome, TrialEntered
from remit.projections.projection import Projection
from remit.projections.rows import Table, add, key


class MissionCount(StrEnum):
    ENDED = "ended"
    LANDED = "landed"
    GATED = "gated"
    FIRST_TRY = "first_try"


class Distillates(Projection):
    folds = (TrialEntered, Distilled)
    in_trial = Table(bool)
    counts = Table(int)
    ended = Table(Instant)

    def apply(self, event: TrialEntered | Distilled, position: int) -> None:
        if isinstance(event, TrialEntered):
            self.in_trial.put(event.mission_id, event.held_out)
            return
        held_out = self.in_trial.get(event.mission_id)
        self.in_trial.delete(event.mission_id)
        first_try = event.distillate.spec_quality.gate_first_try
        tallies = {
            MissionCount.ENDED: True,
            MissionCount.LANDED: event.distillate.outcome is MissionOutcome.LANDED,
            MissionCount.GATED: first_try is not None,
            MissionCount.FIRST_TRY: bool(first_try),
        }
        for tally, counted in tallies.items():
            add(self.counts, key(event.brain_id, str(held_out), tally), counted)
        for hand in event.hands:
            self.ended.put(key(event.brain_id, hand), event.at)

    def count(self, brain_ids: Iterable[str], tally: MissionCount, held_out: bool | None) -> int:
        """`held_out` is None for the missions that were in no trial."""
        return sum(self.counts.get(key(brain_id, str(held_out), tally)) or 0 for brain_id in brain_ids)

    def last_ended(self, brain_id: str, agent: str) -> Instant | None:
        return self.ended.get(key(brain_id, agent))
