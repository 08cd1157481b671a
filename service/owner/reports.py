"""The owner charters reports, or dismisses them."""

from collections.abc import Sequence

from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.missions.decide import archive
from remit.domain.missions.state import Mission
from remit.domain.refusals import Refusal
from remit.domain.reports import decide
from remit.domain.reports.state import ReportState
from remit.domain.stamps import Stamp
from remit.projections.reports import Reports
from remit.service.app import App
from remit.service.blocks import find_block
from remit.service.brains.binding import primary_root
from remit.service.missions.lifecycle import append_events
from remit.service.owner.passkeys import require_current
from remit.service.ports.log import View
from remit.service.queries.reports import find_report
from remit.service.reports import charters
from remit.service.reports.lookup import BrainDirectory, text_of, unstarted_charter


def charter_each(
    app: App, report_ids: Sequence[str], stamp: Stamp, brain_id: str | None = None, block_id: str | None = None
) -> tuple[list[Mission], dict[str, Refusal]]:
    """Charter the reports of one press. One that is refused stops no other. The press is refused only if all are."""
    locator, missions, refused = charters.FaultLocator(app), [], {}
    for report_id in report_ids:
        try:
            missions.append(charter(app, report_id, stamp, brain_id=brain_id, block_id=block_id, locator=locator))
        except Refusal as refusal:
            refused[report_id] = refusal
    if not missions:
        raise refused[report_ids[0]]
    return missions, refused


def charter(
    app: App,
    report_id: str,
    stamp: Stamp,
    *,
    brain_id: str | None = None,
    block_id: str | None = None,
    locator: charters.FaultLocator | None = None,
) -> Mission:
    """Charter a report by hand. A pending one needs `brain_id`, and one that points at no file needs `block_id`."""

    def given_up(view: View, report: ReportState) -> Mission | None:
        return decide.charter_to_replace(report, unstarted_charter(view, report), block_id)

    with app.log.read() as view:
        report, directory = find_report(app, view, OWNERS_SIGHT, report_id), BrainDirectory(app, view)
        if not given_up(view, report):
            decide.require_unresolved(report)
        brain_id = report.brain_id or brain_id or directory.single(report.repo)
        brain_id = decide.require_reachable(report, brain_id, directory.brains)
        root, text = primary_root(app, directory.brains[brain_id]), text_of(view, report)
        chosen = find_block(view, brain_id, block_id) if block_id else None
        path = None if chosen else (locator or charters.FaultLocator(app)).file_of(view, brain_id, root, text)
        lead = charters.lead_to(app, view, brain_id, root, path, chosen)
    prepared = charters.prepare(app, text, brain_id, root, lead)
    with app.log.transaction() as log:
        require_current(log, stamp)
        if old := given_up(log, log.of(Reports)[report.report_id]):
            append_events(log, old.mission_id, *archive(old, None, log.now, "Chartered anew in another block."))
        return charters.record(app, log, report.report_id, *prepared, stamp)


def dismiss(app: App, report_id: str, stamp: Stamp) -> None:
    with app.log.transaction() as log:
        log.append(*decide.dismiss(find_report(app, log, OWNERS_SIGHT, report_id), stamp, log.now))
