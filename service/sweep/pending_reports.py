"""The reports that a tick must decide, with the facts for each."""

from collections.abc import Iterable, Iterator
from hashlib import sha256

from msgspec import json
from msgspec.structs import replace

from remit.domain.refusals import Refusal
from remit.domain.reports.composer import MAX_OPEN, Lead, ReportFacts, examine, oldest_allowed, screen
from remit.domain.reports.events import ReportFiled
from remit.domain.reports.isolation import may_reach
from remit.domain.reports.report import Report
from remit.domain.reports.state import Queue, ReportState, evolve, queue_of
from remit.domain.sweep.plan import Backlog, Circumstances
from remit.projections.blocks import Blocks
from remit.projections.reports import Reports
from remit.projections.sweep import SweepCheckpoints
from remit.service.app import App
from remit.service.brains.proof import gate_of
from remit.service.ports.log import View
from remit.service.reports.charters import FaultLocator, lead_to
from remit.service.reports.lookup import BrainDirectory, text_of


class PendingReports:
    """The reports to decide. Their cost follows what has changed since the last tick, never how many there are."""

    def __init__(self, app: App, view: View, locator: FaultLocator) -> None:
        self._app, self._view, self._locator = app, view, locator
        self._reports, self._directory = view.of(Reports), BrainDirectory(app, view)
        self._roots = {brain_id: self._directory.root(brain_id) for brain_id in self._directory.brains}
        self._cases: dict[str, ReportFacts] = {}
        self._circumstances: dict[str | None, str] = {}

    def backlog(self, open_charters: int, unfiled: Iterable[ReportFiled] = ()) -> Backlog:
        """Gather their facts, which is slow, so with no lock. `unfiled` are those that this tick is yet to file."""
        for position, event in enumerate(unfiled, self._view.head.position + 1):
            self._take(evolve(None, event, position), event.report)
        for report in self._due():
            self._take(report)
        if open_charters < MAX_OPEN:
            self._take_next_in_line()
        for report in filter(None, map(self._reports.rows.get, self._locator.failed)):
            if (queue := queue_of(report)) in (Queue.MAP, Queue.BRAIN):  # The next tick must look at it again.
                self._circumstances.pop(report.brain_id if queue is Queue.MAP else None, None)
        last = recorded(self._app, self._view, self._circumstances)
        return Backlog(list(self._cases.values()), self._circumstances, last)

    def _due(self) -> Iterator[ReportState]:
        reports, too_old = self._reports, oldest_allowed(self._view.now)
        yield from reports.queued(Queue.NEW)
        yield from reports.queued(Queue.SLOT, before=too_old)
        if self._has_changed(None):
            yield from reports.queued(Queue.BRAIN)
        for brain_id in self._directory.brains:
            if reports.any_queued(Queue.MAP, brain_id):
                yield from reports.queued(Queue.MAP, brain_id, before=None if self._has_changed(brain_id) else too_old)

    def _take_next_in_line(self) -> None:
        """Take the reports that wait for a slot, up to the first that is still fit, and that one's duplicates."""
        fit: ReportState | None = None
        for report in self._reports.queued(Queue.SLOT):
            if fit is None or (report.brain_id, report.signature) == (fit.brain_id, fit.signature):
                case = self._take(report)
                if case and not (screen(case, self._view.now) or examine(case.lead)):
                    fit = report

    def _take(self, report: ReportState, text: Report | None = None) -> ReportFacts | None:
        brain_id = report.brain_id or self._directory.single(report.repo)
        if self._directory.is_elsewhere(brain_id) or report.report_id in self._locator.failed:
            return None  # Another host's sweep decides it, or the next tick.
        root = self._roots.get(brain_id or "")
        case = _facts_of(self._view, self._directory, report, brain_id, root, Lead())
        if brain_id and root and screen(case, self._view.now) is None:
            try:
                case = replace(case, lead=self._lead(text or text_of(self._view, report), brain_id, root))
            except Refusal as refusal:
                self._locator.failed[report.report_id] = refusal
                return None
        self._cases[report.report_id] = case
        return case

    def _lead(self, text: Report, brain_id: str, root: str) -> Lead:
        self._has_changed(brain_id)  # Noted before the ranking, so that a change during it shows at the next tick.
        if not any(block.ratified for block in self._view.of(Blocks).of_brain(brain_id)):
            return Lead()
        return lead_to(self._app, self._view, brain_id, root, self._locator.file_of(self._view, brain_id, root, text))

    def _has_changed(self, brain_id: str | None) -> bool:
        if brain_id not in self._circumstances:
            self._circumstances[brain_id] = sha256(json.encode(list(self._grounds(brain_id)))).hexdigest()[:32]
        return self._circumstances[brain_id] != self._view.of(SweepCheckpoints).circumstances(self._app.host, brain_id)

    def _grounds(self, brain_id: str | None) -> Iterator[object]:
        """Yield what the refusals in a brain rest on; for None, what those for want of a brain do."""
        if brain_id is None:
            brains = self._directory.brains.values()
            yield from ((b.name, b.origin, b.clones, b.isolated, self._roots[b.brain_id]) for b in brains)
            return
        root, blocks = self._roots[brain_id], self._view.of(Blocks).of_brain(brain_id)
        if root and any(block.ratified for block in blocks):
            yield from ((block.block_id, block.state, block.shape) for block in blocks)
            yield gate_of(self._app, self._directory.brains[brain_id], None, root)
            yield self._app.repositories.commit(root)


def recheck(app: App, log: View, cases: Iterable[ReportFacts]) -> Iterator[ReportFacts]:
    """Yield the cases that still wait, as they stand under the lock. Only the ranking is kept from before it."""
    directory = BrainDirectory(app, log)
    for case in cases:
        report, brain_id, lead = log.of(Reports).rows.get(case.report.report_id), case.brain_id, case.lead
        if report and queue_of(report) and report.brain_id in (None, brain_id):
            if brain_id and case.root and lead.path:
                lead = lead_to(app, log, brain_id, case.root, lead.path)
            yield _facts_of(log, directory, report, brain_id, case.root if case.reachable else None, lead)


def recorded(app: App, view: View, brain_ids: Iterable[str | None]) -> Circumstances:
    """Look up the circumstances last recorded for those of the brains in which a refusal stands."""
    waiting = (each for each in brain_ids if view.of(Reports).any_queued(Queue.MAP if each else Queue.BRAIN, each))
    return {brain_id: view.of(SweepCheckpoints).circumstances(app.host, brain_id) for brain_id in waiting}


def _facts_of(
    view: View, directory: BrainDirectory, report: ReportState, brain_id: str | None, root: str | None, lead: Lead
) -> ReportFacts:
    reachable = bool(brain_id and root and may_reach(report, brain_id, directory.brains))
    chartered_before = view.of(Reports).chartered_like(brain_id, report.signature) is not None
    return ReportFacts(report, brain_id, reachable, chartered_before, lead, root)
