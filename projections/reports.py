"""Every report: where it stands, what it waits for, and the figures of the loop."""

from collections.abc import Iterable, Iterator

from remit.domain.brains.sight import Sight
from remit.domain.events import Event
from remit.domain.instants import Instant, elapsed
from remit.domain.memory.events import ClaimAuthored, ClaimPromoted, MergeProposed
from remit.domain.missions.events import LetterPosted, MissionOpened
from remit.domain.refusals import Code
from remit.domain.reports import state
from remit.domain.reports.events import (
    ReportChartered,
    ReportDismissed,
    ReportEvent,
    ReportFiled,
    ReportMoved,
    ReportRefused,
)
from remit.domain.reports.isolation import derivation
from remit.domain.reports.report import ELIGIBLE
from remit.domain.reports.state import Queue, ReportState
from remit.projections.projection import Projection
from remit.projections.rows import LAST, Table, add, key

FILED, ELIGIBLE_FILED, CHARTERED, UNDECIDED_ISSUES = "filed", "eligible", "chartered", "undecided_issues"


class Reports(Projection):
    version = 5
    folds = (
        *(ReportFiled, ReportRefused, ReportChartered, ReportDismissed, ReportMoved),
        *(MissionOpened, LetterPosted, ClaimAuthored, ClaimPromoted, MergeProposed),
    )

    rows = Table(ReportState, order=lambda report: key(report.written_at, report.position))
    ids = Table(str)
    queues = Table(tuple[str, str], order=lambda place: place[0])
    """The sort key and the id of each report that waits."""
    faults = Table(str)
    """The report last chartered for each brain and signature."""
    missions = Table(str)
    """The report that each charter, and each retry of one, is for."""
    open = Table(tuple[str, str])
    """The id and the brain of each of those that has not ended."""
    recurrences = Table(str)
    """For each fixed report, the latest that says it again, until the owner acts on that."""
    fix_times = Table(float)
    counts = Table(int)
    derived = Table(tuple[str, tuple[str, ...]])
    """Each record that comes from a report which was filed in another brain, with the ids of those reports."""

    def apply(self, event: Event, position: int) -> None:
        self._trace(event)
        if not isinstance(event, ReportEvent | MissionOpened | LetterPosted):
            return
        if isinstance(event, ReportFiled):
            self.ids.put(event.report_id, event.report_id)
            self._put(None, state.evolve(None, event, position))
        elif report_id := event.report_id if isinstance(event, ReportEvent) else self._index_mission(event):
            before = self.rows[report_id]
            self._put(before, state.evolve(before, event))

    def _trace(self, event: Event) -> None:
        """Follow a report's words into its charter, and from each record that holds them into the next."""
        if isinstance(event, ReportChartered) and self.rows[event.report_id].filed_from not in (None, event.brain_id):
            self.derived.put(event.mission_id, (event.mission_id, (event.report_id,)))
        records, sources = derivation(event)
        found = (self.derived.get(name) for name in sources if name)
        if reports := tuple(dict.fromkeys(report_id for row in found if row for report_id in row[1])):
            for name in filter(None, records):
                self.derived.put(name, (name, reports))

    def _index_mission(self, event: MissionOpened | LetterPosted) -> str | None:
        """Note that a charter, or a retry of one, has opened or ended, and return the id of its report."""
        if isinstance(event, MissionOpened):
            if report_id := event.report_id or (event.retry_of and self.missions.get(event.retry_of)):
                self.missions.put(event.mission_id, report_id)
                self.open.put(event.mission_id, (event.mission_id, event.brain_id))
        elif report_id := self.missions.get(event.mission_id) if event.letter.phase.final else None:
            self.open.delete(event.mission_id)
        return report_id

    def _put(self, before: ReportState | None, report: ReportState) -> None:
        name = report.report_id
        if report.in_flight:
            self.faults.put(key(report.brain_id, report.signature), name)
        elif original := self.chartered_like(report.brain_id, report.signature):
            report, linked = state.link_repeat(report, original)
            if linked != original:
                self.rows.put(original.report_id, linked)
                self.recurrences.put(original.report_id, name)
        if report.recurrence_of and state.is_settled(report) and self.recurrences.get(report.recurrence_of) == name:
            self.recurrences.delete(report.recurrence_of)
        if report.fixed_at:
            self.fix_times.put(key(report.brain_id, name), elapsed(report.written_at, report.fixed_at))
        if queue := state.queue_of(report):
            self.queues.put(name, (_queue_key(queue, report.brain_id) + key(report.written_at), name))
        else:
            self.queues.delete(name)
        for label in _labels(before) if before else ():
            add(self.counts, label, -1)
        for label in _labels(report):
            add(self.counts, label)
        self.rows.put(name, report)

    def __getitem__(self, report_id: str) -> ReportState:
        return self.rows[report_id]

    def starting(self, prefix: str) -> list[ReportState]:
        return [self.rows[report_id] for report_id in self.ids.under(prefix, limit=100)]

    def chartered_like(self, brain_id: str | None, signature: str) -> ReportState | None:
        report_id = self.faults.get(key(brain_id, signature))
        return self.rows[report_id] if report_id else None

    def queued(self, queue: Queue, brain_id: str | None = None, *, before: Instant | None = None) -> list[ReportState]:
        """List a queue, oldest first. Only the reports that wait on a map are kept by brain."""
        start = _queue_key(queue, brain_id)
        found = (self.rows[report_id] for _, report_id in self.queues.range(start, start + (before or LAST)))
        return sorted(found, key=state.age_order)

    def any_queued(self, queue: Queue, brain_id: str | None = None) -> bool:
        return bool(self.queues.under(_queue_key(queue, brain_id), limit=1))

    def withheld_from(self, seen: Sight) -> frozenset[str]:
        """The ids of the records that come from a report of a brain that is closed to the caller."""
        sources = ((name, self.rows[each].filed_from) for name, reports in self.derived.range() for each in reports)
        return frozenset(name for name, source in sources if source and not seen.open_to(source))

    def open_charters(self) -> dict[str, str]:
        """Map the mission of each open charter to its brain."""
        return dict(self.open.range())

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
        state.queue_of(report) is Queue.OWNER and UNDECIDED_ISSUES,
    )
    return (key(report.brain_id or report.filed_from, label) for label in labels if label)
