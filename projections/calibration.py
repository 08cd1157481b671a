"""How far each brain's packets have deserved trust: now, day by day, and stated against observed probability."""

from remit.domain.delegation.calibration import Calibration, Sums, Tally, paths_tally, row_sums
from remit.domain.delegation.events import Debriefed, EvidenceAdded
from remit.domain.delegation.grades import Offer
from remit.domain.values import Value
from remit.projections.projection import Projection
from remit.projections.rows import Table, key

BINS = 10


class Day(Value, frozen=True):
    day: str
    sums: Sums


class Point(Value, frozen=True):
    """Calibration as it stood at the end of a day, in UTC."""

    day: str
    calibration: Calibration


class Bin(Value, frozen=True):
    """The anchors whose stated probability was from `low` to `high`."""

    low: float
    high: float
    offered: int = 0
    touched: int = 0
    probability_sum: float = 0.0

    @property
    def stated(self) -> float:
        return self.probability_sum / self.offered

    @property
    def observed(self) -> float:
        return self.touched / self.offered


class Counted(Value, frozen=True):
    """What one delegation has added, kept so that later evidence can take it back."""

    day: str
    tally: Tally
    sums: Sums


class Calibrations(Projection):
    folds = (Debriefed, EvidenceAdded)

    totals = Table(Sums)
    days = Table(Day)
    bins = Table(Bin)
    counted = Table(Counted)

    def apply(self, event: Debriefed | EvidenceAdded, position: int) -> None:
        if isinstance(event, Debriefed):
            before = Counted(event.at[:10], paths_tally(event.grade), Sums())
            sums = row_sums(before.tally, event.grade.outcome, event.grade.caveats)
            if event.grade.paths:  # An agent that changed nothing has tested no anchor.
                for offer in event.grade.map_grade.anchors:
                    self._bin(event.brain_id, offer)
        else:
            before = self.counted[event.delegation_id]
            sums = row_sums(before.tally, event.outcome, event.caveats)
        change, day = sums.plus(before.sums, -1), key(event.brain_id, before.day)
        self.counted.put(event.delegation_id, Counted(before.day, before.tally, sums))
        self.totals.put(event.brain_id, self.sums(event.brain_id).plus(change))
        self.days.put(day, Day(before.day, (self.days.get(day) or Day(before.day, Sums())).sums.plus(change)))

    def _bin(self, brain_id: str, offer: Offer) -> None:
        if offer.probability is None:
            return
        index = min(int(offer.probability * BINS), BINS - 1)
        old = self.bins.get(key(brain_id, index)) or Bin(index / BINS, (index + 1) / BINS)
        new = Bin(
            old.low, old.high, old.offered + 1, old.touched + offer.touched, old.probability_sum + offer.probability
        )
        self.bins.put(key(brain_id, index), new)

    def of(self, brain_id: str) -> Calibration:
        return self.sums(brain_id).calibration()

    def sums(self, brain_id: str) -> Sums:
        return self.totals.get(brain_id) or Sums()

    def over_time(self, brain_id: str) -> list[Point]:
        """One point for each day with a debrief, each over all rows up to it."""
        points, so_far = [], Sums()
        for day in self.days.under(key(brain_id)):
            so_far = so_far.plus(day.sums)
            points.append(Point(day.day, so_far.calibration()))
        return points

    def reliability(self, brain_id: str) -> list[Bin]:
        """The tenths of probability in which an anchor was offered, from the lowest."""
        return self.bins.under(key(brain_id))
