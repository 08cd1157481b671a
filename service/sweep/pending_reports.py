"""Gathering the reports that a tick must decide, with the facts for each. It is slow, and holds no lock."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from remit.domain.refusals import Refusal
from remit.domain.reports import state
from remit.domain.reports.composer import MAX_OPEN, ReportFacts, examine, oldest_allowed, screen
from remit.domain.reports.events import ReportFiled
from remit.domain.reports.queues import Queue, circumstances, queue_of
from remit.domain.reports.state import ReportState
from remit.projections.blocks import Blocks
from remit.projections.reports import Reports
from remit.projections.sweep import SweepCheckpoints
from remit.service.app import App
from remit.service.brains.proof import gate_of
from remit.service.ports.log import View
from remit.service.queries.reports import text_of
from remit.service.reports.brain_directory import BrainDirectory
from remit.service.reports.leads import Suspects, lead_to


class Docket:
    """Its cost follows what has changed since the last tick, never how many reports there are."""

    def __init__(
        self, app: App, view: View, suspects: Suspects, failed: dict[str, Refusal], unfiled: Sequence[ReportFiled] = ()
    ) -> None:
        """`failed` holds the reports to leave for the next tick, and gains those that cannot be ranked."""
        self._app, self._view, self._suspects, self._failed = app, view, suspects, failed
        self._reports, self._atlas = view.of(Reports), BrainDirectory(app, view)
        self._unfiled = {event.report_id: event.report for event in unfiled}
        self.roots = {brain_id: root for brain_id in self._atlas.brains if (root := self._atlas.root(brain_id))}
        self.cases: dict[str, ReportFacts] = {}
        self.circumstances: dict[str | None, str] = {}
        """For each brain whose standing refusals are all among the cases, or would not change."""
        self._undecided: list[ReportState] = []
        for position, event in enumerate(unfiled, view.head.position + 1):
            self._take(state.filed(event, position))
        for report in self._due():
            self._take(report)
        if len(self._reports.open_charters()) < MAX_OPEN:
            self._take_next_in_line()
        for report in self._undecided:
            if (queue := queue_of(report)) in (Queue.MAP, Queue.BRAIN):
                self.circumstances.pop(report.brain_id if queue is Queue.MAP else None, None)

    def _due(self) -> Iterator[ReportState]:
        reports, too_old = self._reports, oldest_allowed(self._view.now)
        yield from reports.queued(Queue.NEW)
        yield from reports.queued(Queue.SLOT, before=too_old)
        if self._has_changed(None):
            yield from reports.queued(Queue.BRAIN)
        for brain_id in self._atlas.brains:
            if reports.any_queued(Queue.MAP, brain_id):
                yield from reports.queued(Queue.MAP, brain_id, before=None if self._has_changed(brain_id) else too_old)

    def _take_next_in_line(self) -> None:
        """A slot is free. Of those that wait for one, only the first that is still fit matters, and its twins."""
        fit: ReportState | None = None
        for report in self._reports.queued(Queue.SLOT):
            if fit is None or (report.brain_id, report.signature) == (fit.brain_id, fit.signature):
                case = self._take(report)
                if case and not (screen(case, self._view.now) or examine(case.lead)):
                    fit = report

    def _take(self, report: ReportState) -> ReportFacts | None:
        brain_id = report.brain_id or self._atlas.single(report.repo)
        if self._atlas.is_elsewhere(brain_id):
            return None  # That host's sweep decides it.
        root = self.roots.get(brain_id or "")
        reachable = bool(brain_id and root and not self._atlas.walled_off(report, brain_id))
        case = ReportFacts(
            report, brain_id, reachable, self._reports.chartered_like(brain_id, report.signature) is not None
        )
        if brain_id and root and screen(case, self._view.now) is None and report.report_id not in self._failed:
            try:
                case = self._with_lead(case, brain_id, root)
            except Refusal as refusal:
                self._failed[report.report_id] = refusal
        if report.report_id in self._failed:
            self._undecided.append(report)
            return None
        self.cases[report.report_id] = case
        return case

    def _with_lead(self, case: ReportFacts, brain_id: str, root: str) -> ReportFacts:
        self._has_changed(brain_id)  # Noted before the ranking, so that a change during it shows at the next tick.
        if not any(block.ratified for block in self._view.of(Blocks).of_brain(brain_id)):
            return case
        text = self._unfiled.get(case.report.report_id) or text_of(self._view, case.report)
        path = self._suspects.of(self._view, brain_id, root, text)
        return replace(case, lead=lead_to(self._app, self._view, brain_id, root, path))

    def _has_changed(self, brain_id: str | None) -> bool:
        if brain_id not in self.circumstances:
            self.circumstances[brain_id] = circumstances(self._facts(brain_id))
        return self.circumstances[brain_id] != self._view.of(SweepCheckpoints).circumstances(self._app.host, brain_id)

    def _facts(self, brain_id: str | None) -> Iterator[object]:
        """What the refusals in a brain rest on; for None, what those for want of a brain do."""
        if brain_id is None:
            yield from (
                (b.name, b.origin, b.clones, b.isolated, self.roots.get(i)) for i, b in self._atlas.brains.items()
            )
            return
        root, blocks = self.roots.get(brain_id), self._view.of(Blocks).of_brain(brain_id)
        if root and any(block.ratified for block in blocks):
            yield from ((block.block_id, block.state, block.shape) for block in blocks)
            yield gate_of(self._app, self._atlas.brains[brain_id], None, root)
            yield self._app.repositories.commit(root)
