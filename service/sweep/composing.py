"""The step that turns reports into charters and refusals."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from remit.domain.instants import Instant
from remit.domain.refusals import Code, Refusal
from remit.domain.reports.composer import CharterDecision, ReportFacts, compose, screen
from remit.domain.reports.events import ReportFiled, ReportRefused
from remit.domain.reports.queues import Queue, queue_of
from remit.domain.reports.state import age_order
from remit.domain.sweep.events import Reconsidered
from remit.domain.values import Value
from remit.projections.reports import Reports
from remit.projections.sweep import SweepCheckpoints
from remit.service.app import App
from remit.service.ports.log import Transaction, View
from remit.service.queries.reports import text_of
from remit.service.reports.brain_directory import BrainDirectory
from remit.service.reports.chartering import Prepared, enact, prepare
from remit.service.reports.leads import Suspects, lead_to
from remit.service.sweep.pending_reports import Docket

BATCH = 200
"""Refusals in one transaction, so that a backlog keeps no other writer waiting."""


class Chartered(Value, frozen=True):
    mission_id: str | None
    """None in a dry run."""
    report_id: str


class Refused(Value, frozen=True):
    report_id: str
    code: Code


class Composition:
    """One tick's charters and new refusals."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._suspects = Suspects(app)
        self.charters: list[Chartered] = []
        self._refused: list[CharterDecision] = []
        self.failed: dict[str, Refusal] = {}
        """Reports that could not be decided. The next tick tries them again."""

    @property
    def refusals(self) -> list[Refused]:
        ordered = sorted(self._refused, key=lambda decision: age_order(decision.case.report))
        return [Refused(each.case.report.report_id, each.refusal) for each in ordered if each.refusal]

    def rehearse(self, unfiled: Sequence[ReportFiled] = ()) -> None:
        with self._app.log.read() as view:
            docket = Docket(self._app, view, self._suspects, self.failed, unfiled)
            for decision in _decide(view, docket.cases.values()):
                if decision.refusal:
                    self._refused.append(decision)
                else:
                    self.charters.append(Chartered(None, decision.case.report.report_id))

    def perform(self) -> None:
        """A pass is void only if another tick has chartered, or a report has failed, so the passes soon end."""
        while not self._pass():
            continue

    def _pass(self) -> bool:
        """Decide with no lock to learn which packet to compose, then decide again under it."""
        with self._app.log.read() as view:
            docket = Docket(self._app, view, self._suspects, self.failed)
            expected = _decide(view, docket.cases.values())
            if not expected and not self._marks(view, docket):
                return True
            screened = [case for case in docket.cases.values() if screen(case, view.now)]
            examined = [case for case in docket.cases.values() if not screen(case, view.now)]
        for start in range(0, len(screened), BATCH):
            self._settle(docket, screened[start : start + BATCH])
        prepared = None
        if winner := _winner(expected):
            try:
                prepared = self._prepare(docket, winner)
            except Refusal as refusal:
                self.failed[winner.report.report_id] = refusal
                return False
        return self._settle(docket, examined, prepared, last=True)

    def _prepare(self, docket: Docket, case: ReportFacts) -> Prepared:
        with self._app.log.read() as view:
            text = text_of(view, case.report)
        assert case.brain_id is not None
        return prepare(self._app, text, case.brain_id, docket.roots[case.brain_id], case.lead)

    def _settle(
        self, docket: Docket, cases: Sequence[ReportFacts], prepared: Prepared | None = None, *, last: bool = False
    ) -> bool:
        """Decide under the lock, and record it. False, with nothing recorded, if `prepared` is not its charter."""
        with self._app.log.transaction() as log:
            decisions = _decide(log, _afresh(self._app, log, docket, cases))
            winner = _winner(decisions)
            if (winner and (winner.report.report_id, winner.lead)) != (
                prepared and (prepared.report_id, prepared.lead)
            ):
                return False
            if prepared:
                enact(self._app, log, prepared)
            log.append(*_refusals(decisions, log.now))
            if last:
                log.append(*self._marks(log, docket))
        if prepared:
            self.charters.append(Chartered(prepared.mission_id, prepared.report_id))
        self._refused += (decision for decision in decisions if decision.refusal)
        return True

    def _marks(self, view: View, docket: Docket) -> list[Reconsidered]:
        """They spare later ticks a second look at the refusals that stand."""
        host, reports = self._app.host, view.of(Reports)
        return [
            Reconsidered(host, brain_id, circumstances, at=view.now)
            for brain_id, circumstances in docket.circumstances.items()
            if circumstances != view.of(SweepCheckpoints).circumstances(host, brain_id)
            if reports.any_queued(Queue.MAP if brain_id else Queue.BRAIN, brain_id)
        ]


def _decide(view: View, cases: Iterable[ReportFacts]) -> list[CharterDecision]:
    decisions = compose(cases, len(view.of(Reports).open_charters()), view.now)
    return [decision for decision in decisions if decision.is_news]


def _winner(decisions: Iterable[CharterDecision]) -> ReportFacts | None:
    return next((decision.case for decision in decisions if decision.refusal is None), None)


def _refusals(decisions: Iterable[CharterDecision], now: Instant) -> Iterator[ReportRefused]:
    for case, code in ((decision.case, decision.refusal) for decision in decisions):
        if code:
            yield ReportRefused(case.report.report_id, code, case.brain_id, case.lead.path, case.lead.block_id, at=now)


def _afresh(app: App, log: Transaction, docket: Docket, cases: Iterable[ReportFacts]) -> Iterator[ReportFacts]:
    """The cases as they stand under the lock. Only the ranking is kept from before it."""
    reports, atlas = log.of(Reports), BrainDirectory(app, log)
    for case in cases:
        report, brain_id, lead = reports[case.report.report_id], case.brain_id, case.lead
        if queue_of(report) is None or report.brain_id not in (None, brain_id):
            continue
        if brain_id and lead.path:
            lead = lead_to(app, log, brain_id, docket.roots[brain_id], lead.path)
        yield replace(
            case,
            report=report,
            reachable=bool(brain_id and case.reachable and not atlas.walled_off(report, brain_id)),
            chartered_before=reports.chartered_like(brain_id, report.signature) is not None,
            lead=lead,
        )
