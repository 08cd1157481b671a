"""How far each brain's packets have deserved trust: now, day by day, and stated against observed probability."""

from msgspec.structs import replace

from remit.domain.delegation.calibration import (
    AnchorBin,
    Calibration,
    DayEnd,
    Sums,
    Tally,
    paths_tally,
    row_sums,
    tests_its_packet,
)
from remit.domain.delegation.events import Amended, Debriefed, DelegationMoved, EvidenceAdded, Graded
from remit.domain.delegation.grades import Offer
from remit.domain.values import Value
from remit.projections.projection import Projection
from remit.projections.rows import Table, key

BINS = 10


class Day(Value, frozen=True):
    day: str
    sums: Sums


class Contribution(Value, frozen=True):
    """What one delegation has added, kept so that later evidence or a correction can take it back."""

    brain_id: str
    day: str
    tally: Tally
    sums: Sums
    offers: tuple[Offer, ...]


class Calibrations(Projection):
    """How well each brain's packets have predicted the real changes: in all, by day, and by stated probability."""

    version = 4
    folds = (Debriefed, EvidenceAdded, Amended, DelegationMoved)

    totals = Table(Sums)
    days = Table(Day)
    bins = Table(AnchorBin)
    counted = Table(Contribution)

    def apply(self, event: Graded | EvidenceAdded | DelegationMoved, position: int) -> None:
        """Count an outcome, on the day of its debrief even if it is corrected later."""
        before = None if isinstance(event, Debriefed) else self.counted.get(event.delegation_id)
        if isinstance(event, Graded):
            if not tests_its_packet(event.grade):
                return
            grade, tally = event.grade, paths_tally(event.grade)
            offers = grade.map_grade.anchors if grade.paths else ()  # An agent that changed nothing has tested none.
            day = before.day if before else event.at[:10]
            after = Contribution(event.brain_id, day, tally, row_sums(tally, grade.outcome, grade.caveats), offers)
        elif before is None:  # It moved before it was graded, or does not count.
            return
        elif isinstance(event, DelegationMoved):
            after = replace(before, brain_id=event.brain_id)
        else:
            after = replace(before, sums=row_sums(before.tally, event.outcome, event.caveats))
        if before:
            self._count(before, -1)
        self._count(after, 1)
        self.counted.put(event.delegation_id, after)

    def _count(self, counted: Contribution, sign: int) -> None:
        brain_id, day = counted.brain_id, key(counted.brain_id, counted.day)
        self.totals.put(brain_id, self.sums(brain_id).plus(counted.sums, sign))
        sums = (self.days.get(day) or Day(counted.day, Sums())).sums.plus(counted.sums, sign)
        self.days.put_or_delete(day, Day(counted.day, sums) if sums.every.rows else None)
        for offer in counted.offers:
            self._bin(brain_id, offer, sign)

    def _bin(self, brain_id: str, offer: Offer, sign: int) -> None:
        if offer.probability is None:
            return
        index = min(int(offer.probability * BINS), BINS - 1)
        old = self.bins.get(key(brain_id, index)) or AnchorBin(index / BINS, (index + 1) / BINS)
        touched, stated = old.touched + sign * offer.touched, old.probability_sum + sign * offer.probability
        new = AnchorBin(old.low, old.high, old.offered + sign, touched, stated)
        self.bins.put_or_delete(key(brain_id, index), new if new.offered else None)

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
