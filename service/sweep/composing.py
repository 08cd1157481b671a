"""The step that turns reports into charters and refusals."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from remit.domain.refusals import Code, Refusal
from remit.domain.reports.composer import Case, Decision, compose, screen
from remit.domain.reports.events import ReportFiled, ReportRefused
from remit.domain.reports.queues import Queue, queue_of
from remit.domain.sweep.events import Reconsidered
from remit.domain.values import Value
from remit.projections.reports import Reports
from remit.projections.sweep import Marks
from remit.service.app import App
from remit.service.ports.log import Transaction, View
from remit.service.reports.leads import Suspects, lead_to
from remit.service.reports.placing import Atlas
from remit.service.sweep.docket import Docket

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
        self.refusals: list[Refused] = []
        self.failed: dict[str, Refusal] = {}
        """Reports that could not be decided. The next tick tries them again."""

    def rehearse(self, unfiled: Sequence[ReportFiled] = ()) -> None:
        with self._app.log.read() as view:
            docket = Docket(self._app, view, self._suspects, self.failed, unfiled)
            for decision in _decide(view, docket.cases.values()):
                if decision.refusal:
                    self.refusals.append(Refused(decision.case.report.report_id, decision.refusal))
                else:
                    self.charters.append(Chartered(None, decision.case.report.report_id))

    def perform(self) -> None:
        """A pass is void only if another tick has chartered, or a report has failed, so the passes soon end."""
        while not self._pass():
            continue

    def _pass(self) -> bool:
        """Decide with no lock to learn which packet to compose, then decide again under it."""
        app = self._app
        with app.log.read() as view:
            docket = Docket(app, view, self._suspects, self.failed)
            expected = _decide(view, docket.cases.values())
            if not expected and not self._marks(view, docket):
                return True
            winner = next((decision.case for decision in expected if decision.refusal is None), None)
            text = winner and docket.text(winner.report)
            screened = [case for case in docket.cases.values() if screen(case, view.now)]
            examined = [case for case in docket.cases.values() if not screen(case, view.now)]
        for start in range(0, len(screened), BATCH):
            with app.log.transaction() as log:
                refused = self._refuse(log, _decide(log, _afresh(app, log, docket, screened[start : start + BATCH])))
            self.refusals += refused

        prepared = None
        if winner and text and winner.brain_id and (root := docket.roots[winner.brain_id]):
            from remit.service.reports.chartering import enact, prepare  # An idle tick composes no packet.

            try:
                prepared = prepare(app, text, winner.brain_id, root, winner.lead)
            except Refusal as refusal:
                self.failed[text.report_id] = refusal
                return False
        with app.log.transaction() as log:
            decisions = _decide(log, _afresh(app, log, docket, examined))
            chosen = next((decision.case for decision in decisions if decision.refusal is None), None)
            if chosen and not (
                prepared and (chosen.report.report_id, chosen.lead) == (prepared.report_id, prepared.lead)
            ):
                return False
            mission = enact(app, log, prepared) if chosen and prepared else None
            refused = self._refuse(log, decisions)
            log.append(*self._marks(log, docket))
        self.charters += [Chartered(mission.mission_id, mission.report_id)] if mission and mission.report_id else []
        self.refusals += refused
        return True

    @staticmethod
    def _refuse(log: Transaction, decisions: Iterable[Decision]) -> list[Refused]:
        refused = []
        for case, code in ((decision.case, decision.refusal) for decision in decisions):
            if code:
                block_id, report_id = case.lead.block.block_id if case.lead.block else None, case.report.report_id
                log.append(ReportRefused(report_id, code, case.brain_id, case.lead.path, block_id, at=log.now))
                refused.append(Refused(report_id, code))
        return refused

    def _marks(self, view: View, docket: Docket) -> list[Reconsidered]:
        """They spare later ticks a second look at the refusals that stand."""
        host, reports = self._app.host, view.of(Reports)
        return [
            Reconsidered(host, brain_id, circumstances, at=view.now)
            for brain_id, circumstances in docket.circumstances.items()
            if circumstances != view.of(Marks).circumstances(host, brain_id)
            if reports.any_queued(Queue.MAP if brain_id else Queue.BRAIN, brain_id)
        ]


def _decide(view: View, cases: Iterable[Case]) -> list[Decision]:
    decisions = compose(cases, len(view.of(Reports).open_charters()), view.now)
    return [decision for decision in decisions if decision.is_news]


def _afresh(app: App, log: Transaction, docket: Docket, cases: Iterable[Case]) -> Iterator[Case]:
    """The cases as they stand under the lock. Only the ranking is kept from before it."""
    reports, atlas = log.of(Reports), Atlas(app, log)
    for case in cases:
        report, brain_id, lead = reports[case.report.report_id], case.brain_id, case.lead
        if queue_of(report) is None or report.brain_id not in (None, brain_id):
            continue
        if brain_id and lead.path and (root := docket.roots[brain_id]):
            lead = lead_to(app, log, brain_id, root, lead.path)
        yield replace(
            case,
            report=report,
            reachable=bool(brain_id and case.reachable and not atlas.walled_off(report, brain_id)),
            chartered_before=reports.chartered_like(brain_id, report.signature) is not None,
            lead=lead,
        )
