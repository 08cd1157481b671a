"""How far each brain's packets have deserved trust: now, day by day, and stated against observed probability."""

from remit.domain.delegation.calibration import AnchorBin, Calibration, DayEnd, Sums, Tally, paths_tally, row_sums
from remit.domain.delegation.events import Debriefed, EvidenceAdded
from remit.domain.delegation.grades import Offer
from remit.domain.values import Value
from remit.projections.projection import Projection
from remit.projections.rows import Table, key

BINS = 10


class Day(Value, frozen=True):
    day: str
    sums: Sums


class Contribution(Value, frozen=True):
    """What one delegation has added, kept so that later evidence can take it back."""

    day: str
    tally: Tally
    sums: Sums


class Calibrations(Projection):
    """How well each brain's packets have predicted the real changes: in all, by day, and by stated probability."""

    folds = (Debriefed, EvidenceAdded)

    totals = Table(Sums)
    days = Table(Day)
    bins = Table(AnchorBin)
    counted = Table(Contribution)

    def apply(self, event: Debriefed | EvidenceAdded, position: int) -> None:
        if isinstance(event, Debriefed):
            before = Contribution(event.at[:10], paths_tally(event.grade), Sums())
            sums = row_sums(before.tally, event.grade.outcome, event.grade.caveats)
            if event.grade.paths:  # An agent that changed nothing has tested no anchor.
                for offer in event.grade.map_grade.anchors:
                    self._bin(event.brain_id, offer)
        else:
            before = self.counted[event.delegation_id]
            sums = row_sums(before.tally, event.outcome, event.caveats)
        change, day = sums.plus(before.sums, -1), key(event.brain_id, before.day)
        self.counted.put(event.delegation_id, Contribution(before.day, before.tally, sums))
        self.totals.put(event.brain_id, self.sums(event.brain_id).plus(change))
        self.days.put(day, Day(before.day, (self.days.get(day) or Day(before.day, Sums())).sums.plus(change)))

    def _bin(self, brain_id: str, offer: Offer) -> None:
        if offer.probability is None:
            return
        index = min(int(offer.probability * BINS), BINS - 1)
        old = self.bins.get(key(brain_id, index)) or AnchorBin(index / BINS, (index + 1) / BINS)
        new = AnchorBin(
            old.low, old.high, old.offered + 1, old.touched + offer.touched, old.probability_sum + offer.probability
        )
        self.bins.put(key(brain_id, index), new)

    def of(self, brain_id: str) -> Calibration:
        """A brain's counts and ratios, as `remit calibration` gives them."""
        return self.sums(brain_id).calibration()

    def sums(self, brain_id: str) -> Sums:
        return self.totals.get(brain_id) or Sums()

    def over_time(self, brain_id: str) -> list[DayEnd]:
        """One point for each day with a debrief, each over all rows up to it."""
        points, so_far = [], Sums()
        for day in self.days.under(key(brain_id)):
            so_far = so_far.plus(day.sums)
            points.append(DayEnd(day.day, so_far.calibration()))
        return points

    def reliability(self, brain_id: str) -> list[AnchorBin]:
        """The tenths of probability in which an anchor was offered, from the lowest."""
        return self.bins.under(key(brain_id))
