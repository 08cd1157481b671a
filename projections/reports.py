"""Every report: where it stands, what it waits for, and the figures of the loop."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from remit.domain.instants import Instant, elapsed
from remit.domain.missions.events import LetterPosted, MissionOpened
from remit.domain.refusals import Code
from remit.domain.reports import state as rules
from remit.domain.reports.composer import ELIGIBLE
from remit.domain.reports.events import ReportChartered, ReportDismissed, ReportEvent, ReportFiled, ReportRefused
from remit.domain.reports.queues import Queue, queue_of
from remit.domain.reports.state import ReportState
from remit.domain.values import Value
from remit.projections.projection import Projection
from remit.projections.rows import LAST, Table, add, key

FILED, ELIGIBLE_FILED, CHARTERED = "filed", "eligible", "chartered"


class Place(Value, frozen=True):
    """A report's place in one more order."""

    order: str
    report_id: str


class Reports(Projection):
    folds = (ReportFiled, ReportRefused, ReportChartered, ReportDismissed, MissionOpened, LetterPosted)

    rows = Table(ReportState, order=lambda report: key(report.written_at, report.position))
    ids = Table(str)
    queues = Table(Place, order=lambda place: place.order)
    faults = Table(str)
    """The report last chartered for each brain and signature."""
    missions = Table(str)
    """The report that each charter, and each retry of one, is for."""
    open = Table(str)
    """The brain of each of those that has not ended."""
    recurrences = Table(str)
    """For each fixed report, the latest that says it again, until the owner acts on that."""
    fix_times = Table(float)
    counts = Table(int)

    def apply(self, event: ReportEvent | MissionOpened | LetterPosted, position: int) -> None:
        if isinstance(event, ReportFiled):
            self.ids.put(event.report_id, event.report_id)
            self._put(None, rules.filed(event, position))
        elif isinstance(event, ReportEvent):
            before = self.rows[event.report_id]
            self._put(before, rules.evolve(before, event))
        elif isinstance(event, MissionOpened):
            self._follow(event)
        elif event.letter.phase.final and (report_id := self.missions.get(event.mission_id)):
            self.open.delete(event.mission_id)
            before = self.rows[report_id]
            self._put(before, rules.ended(before, event.mission_id, event.letter))

    def _follow(self, opened: MissionOpened) -> None:
        if report_id := opened.report_id or (opened.retry_of and self.missions.get(opened.retry_of)):
            self.missions.put(opened.mission_id, report_id)
            self.open.put(opened.mission_id, opened.brain_id)
            if opened.retry_of:
                before = self.rows[report_id]
                self._put(before, rules.taken_up(before, opened.mission_id))

    def _put(self, before: ReportState | None, report: ReportState) -> None:
        name = report.report_id
        if report.mission_id:
            if report.in_flight:
                self.faults.put(key(report.brain_id, report.signature), name)
        elif not report.dismissed and (original := self.chartered_like(report.brain_id, report.signature)):
            report = self._repeating(report, original)
        if (report.mission_id or report.dismissed) and self.recurrences.get(report.recurrence_of or "") == name:
            self.recurrences.delete(report.recurrence_of or "")
        if report.fixed_at:
            self.fix_times.put(key(report.brain_id, name), elapsed(report.written_at, report.fixed_at))
        if queue := queue_of(report):
            self.queues.put(name, Place(_queue_key(queue, report.brain_id) + key(report.written_at), name))
        else:
            self.queues.delete(name)
        for label in _labels(before) if before else ():
            add(self.counts, label, -1)
        for label in _labels(report):
            add(self.counts, label)
        self.rows.put(name, report)

    def _repeating(self, report: ReportState, original: ReportState) -> ReportState:
        if report.duplicate_of is None and rules.recurs(report, original):
            self.rows.put(original.report_id, replace(original, recurred_as=report.report_id))
            self.recurrences.put(original.report_id, report.report_id)
            report = replace(report, recurrence_of=original.report_id)
        return replace(report, duplicate_of=original.report_id)

    def __getitem__(self, report_id: str) -> ReportState:
        return self.rows[report_id]

    def starting(self, prefix: str) -> list[ReportState]:
        return [self.rows[report_id] for report_id in self.ids.under(prefix, limit=100)]

    def chartered_like(self, brain_id: str | None, signature: str) -> ReportState | None:
        report_id = self.faults.get(key(brain_id, signature))
        return self.rows[report_id] if report_id else None

    def queued(self, queue: Queue, brain_id: str | None = None, *, before: Instant | None = None) -> list[ReportState]:
        """Oldest first. Only those that wait on a map are kept by brain."""
        start = _queue_key(queue, brain_id)
        found = (self.rows[place.report_id] for place in self.queues.range(start, start + (before or LAST)))
        return sorted(found, key=rules.age_order)

    def any_queued(self, queue: Queue, brain_id: str | None = None) -> bool:
        return bool(self.queues.under(_queue_key(queue, brain_id), limit=1))

    def open_charters(self) -> list[str]:
        """The brain of each."""
        return self.open.range()

    def count(self, brain_ids: Iterable[str | None], label: str) -> int:
        return sum(self.counts.get(key(brain_id, label)) or 0 for brain_id in brain_ids)

    def seconds_to_receipt(self, brain_ids: Iterable[str]) -> list[float]:
        return [seconds for brain_id in brain_ids for seconds in self.fix_times.under(key(brain_id))]


def _queue_key(queue: Queue, brain_id: str | None) -> str:
    return key(queue, brain_id) if queue is Queue.MAP else key(queue)


def _labels(report: ReportState) -> Iterator[str]:
    """The counts to which a report adds one."""
    eligible = report.kind in ELIGIBLE
    labels: tuple[str | Code | bool | None, ...] = (
        FILED,
        eligible and ELIGIBLE_FILED,
        eligible and report.mission_id and CHARTERED,
        report.code,
    )
    return (key(report.brain_id or report.filed_from, label) for label in labels if label)
