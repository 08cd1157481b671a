"""Chartering and dismissing a report by hand."""

from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.missions.state import Mission
from remit.domain.reports import decide
from remit.domain.stamps import Stamp
from remit.service.app import App
from remit.service.blocks import find_block
from remit.service.brains.binding import primary_root
from remit.service.owner.passkeys import require_current
from remit.service.queries.reports import find_report
from remit.service.reports import charters
from remit.service.reports.lookup import BrainDirectory, text_of


def charter(
    app: App, report_id: str, stamp: Stamp, *, brain_id: str | None = None, block_id: str | None = None
) -> Mission:
    """Charter a report by hand. A pending one needs `brain_id`, and one that points at no file needs `block_id`."""
    with app.log.read() as view:
        report, directory = find_report(app, view, OWNERS_SIGHT, report_id), BrainDirectory(app, view)
        brain_id = report.brain_id or brain_id or directory.single(report.repo)
        brain_id = decide.require_reachable(report, brain_id, directory.brains)
        root, text = primary_root(app, directory.brains[brain_id]), text_of(view, report)
        chosen = find_block(view, brain_id, block_id) if block_id else None
        path = None if chosen else charters.FaultLocator(app).file_of(view, brain_id, root, text)
        lead = charters.lead_to(app, view, brain_id, root, path, chosen)
    prepared = charters.prepare(app, text, brain_id, root, lead)
    with app.log.transaction() as log:
        require_current(log, stamp)
        return charters.record(app, log, report.report_id, *prepared, stamp)


def dismiss(app: App, report_id: str, stamp: Stamp) -> None:
    with app.log.transaction() as log:
        log.append(*decide.dismiss(find_report(app, log, OWNERS_SIGHT, report_id), stamp, log.now))
