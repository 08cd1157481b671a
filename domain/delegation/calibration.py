"""How far packets have deserved trust, as sums that one graded delegation is added to or taken from."""

from collections.abc import Sequence

from msgspec.structs import asdict, astuple, replace

from remit.domain.delegation.grades import Caveat, Grade, Outcome, PathClass, Verdict
from remit.domain.values import Value

CALIBRATED_FROM = 30
_UNTRUSTED = frozenset({Caveat.OUTCOME_UNVERIFIED, Caveat.SIBLING_OVERLAP, Caveat.ATTRIBUTION_UNCERTAIN})


class Tally(Value, frozen=True):
    """Counts over some graded delegations."""

    rows: int = 0
    touched: int = 0
    breach: int = 0
    expected_change: int = 0
    in_scope: int = 0
    dependent_contact: int = 0
    unpredicted: int = 0
    anchors_offered: int = 0
    anchors_touched: int = 0
    contact_rows: int = 0
    """Rows with a stated outcome that touched a dependent."""
    contact_failures: int = 0
    stayed_rows: int = 0
    """Rows with a stated outcome that stayed, and touched no dependent."""
    stayed_failures: int = 0

    def plus(self, other: "Tally", sign: int) -> "Tally":
        return Tally(*(mine + sign * theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))


class Metrics(Value, frozen=True):
    """Counts, and the ratios made from them. Each ratio is None below 30 rows, and where its denominator is zero."""

    rows: int
    calibrated: bool
    scope_precision: float | None
    miss_rate: float | None
    dependents_honesty: float | None
    anchor_precision: float | None
    counts: Tally


class Calibration(Metrics, frozen=True):
    trusted: Metrics
    """The same without unverified, overlapped, uncertain or empty rows."""


class DayEnd(Value, frozen=True):
    """Calibration as it stood at the end of a day, in UTC."""

    day: str
    calibration: Calibration


class AnchorBin(Value, frozen=True):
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


class Sums(Value, frozen=True):
    """The counts over every graded delegation, and over the trusted ones."""

    every: Tally = Tally()
    trusted: Tally = Tally()

    def plus(self, other: "Sums", sign: int = 1) -> "Sums":
        return Sums(self.every.plus(other.every, sign), self.trusted.plus(other.trusted, sign))

    def calibration(self) -> Calibration:
        return Calibration(**asdict(_metrics(self.every)), trusted=_metrics(self.trusted))


def tests_its_packet(grade: Grade) -> bool:
    """Whether a grade counts. A packet that was mapped from a parent's prompt predicted the work of all its agents."""
    return Caveat.TASK_HIDDEN not in grade.caveats


def paths_tally(grade: Grade) -> Tally:
    """Count one graded delegation's paths and anchors, which no gate's evidence can change."""
    only_read = not grade.changed_count and Caveat.EMPTY_DIFF not in grade.caveats
    offers = () if only_read else grade.map_grade.anchors
    contact = grade.counts[PathClass.DEPENDENT_CONTACT] > 0
    stated = Caveat.OUTCOME_UNSTATED not in grade.caveats
    return Tally(
        rows=1,
        touched=grade.changed_count,
        **{kind.value: count for kind, count in grade.counts.items()},
        anchors_offered=len(offers),
        anchors_touched=sum(offer.touched for offer in offers),
        contact_rows=int(stated and contact),
        stayed_rows=int(stated and not (contact or only_read) and grade.verdict is Verdict.STAYED),
    )


def row_sums(tally: Tally, outcome: Outcome, caveats: Sequence[Caveat]) -> Sums:
    """What one delegation adds. `partial` is not a failure."""
    if outcome is Outcome.FAILURE:
        tally = replace(tally, contact_failures=tally.contact_rows, stayed_failures=tally.stayed_rows)
    return Sums(tally, tally if tally.touched and _UNTRUSTED.isdisjoint(caveats) else Tally())


def grade_sums(grade: Grade) -> Sums:
    """What a delegation with this grade adds to calibration."""
    return row_sums(paths_tally(grade), grade.outcome, grade.caveats) if tests_its_packet(grade) else Sums()


def _metrics(tally: Tally) -> Metrics:
    calibrated = tally.rows >= CALIBRATED_FROM

    def ratio(part: int, whole: int) -> float | None:
        return part / whole if calibrated and whole else None

    contact, stayed = ratio(tally.contact_failures, tally.contact_rows), ratio(tally.stayed_failures, tally.stayed_rows)
    return Metrics(
        rows=tally.rows,
        calibrated=calibrated,
        scope_precision=ratio(tally.in_scope + tally.expected_change, tally.touched),
        miss_rate=ratio(tally.unpredicted, tally.touched),
        dependents_honesty=None if contact is None or stayed is None else contact - stayed,
        anchor_precision=ratio(tally.anchors_touched, tally.anchors_offered),
        counts=tally,
    )
