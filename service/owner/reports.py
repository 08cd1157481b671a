"""The owner's word on a report."""

from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.reports.composer import Lead
from remit.domain.reports.events import ReportDismissed
from remit.domain.reports.state import ReportState
from remit.domain.stamps import Stamp
from remit.projections.reports import Reports
from remit.service.app import App
from remit.service.blocks import find_block
from remit.service.brains.binding import primary_root
from remit.service.owner.stamping import require_current
from remit.service.ports.log import View
from remit.service.queries.reports import find_report, text_of
from remit.service.reports.brain_directory import BrainDirectory
from remit.service.reports.chartering import enact, prepare
from remit.service.reports.leads import Suspects, lead_to


def charter(
    app: App, report_id: str, stamp: Stamp, *, brain_id: str | None = None, block_id: str | None = None
) -> Mission:
    """The owner's word outranks a report's class and age, a duplicate, an unratified block and the caps.

    A pending report needs `brain_id`, and one that points at no file needs `block_id`.
    """
    with app.log.read() as view:
        report = _at_rest(app, view, report_id)
        atlas = BrainDirectory(app, view)
        brain_id = _reached(atlas, report, report.brain_id or brain_id or atlas.single(report.repo))
        root, text = primary_root(app, atlas.brains[brain_id]), text_of(view, report)
        chosen = find_block(view, brain_id, block_id) if block_id else None
        path = None if chosen else Suspects(app).of(view, brain_id, root, text)
        lead = _workable(lead_to(app, view, brain_id, root, path, chosen))
    prepared = prepare(app, text, brain_id, root, lead)
    with app.log.transaction() as log:
        require_current(log, stamp)
        _reached(BrainDirectory(app, log), _at_rest(app, log, report.report_id), brain_id)
        return enact(app, log, prepared, stamp)


def dismiss(app: App, report_id: str, stamp: Stamp) -> ReportState:
    """The sweep looks at it no more, and a recurrence leaves the tray. It can still be chartered."""
    with app.log.transaction() as log:
        report = _at_rest(app, log, report_id)
        if not report.dismissed:
            log.append(ReportDismissed(report.report_id, stamp, at=log.now))
        return log.of(Reports)[report.report_id]


def _at_rest(app: App, view: View, typed: str) -> ReportState:
    report = find_report(app, view, OWNERS_SIGHT, typed)
    if report.in_flight:
        next_move = "Land, reject or archive its mission first."
        raise Refusal(
            Code.INVALID_TRANSITION, "The report has an open charter.", next_move, mission_id=report.mission_id
        )
    return report


def _reached(atlas: BrainDirectory, report: ReportState, brain_id: str | None) -> str:
    if brain_id is None or brain_id not in atlas.brains:
        raise Refusal(Code.FOREIGN_BRAIN, "The report fits no single brain.", "Choose the brain that it is about.")
    if atlas.walled_off(report, brain_id):
        message = "A report neither enters nor leaves an isolated brain."
        raise Refusal(Code.ISOLATED_BRAIN, message, "Lift the isolation, or file it anew in that brain.")
    return brain_id


def _workable(lead: Lead) -> Lead:
    """What no word can outrank: a runner needs somewhere to start, leave to work there, and a gate."""
    if lead.path is None and lead.block is None:
        raise Refusal(Code.UNKNOWN_BLOCK, "The report points at no file.", "Choose the block that it is about.")
    if lead.block and lead.block.ratified and lead.block.shape.human_only:
        message = f"The report leads to {lead.block.name}, which is yours alone."
        raise Refusal(Code.HUMAN_ONLY, message, "Mend it yourself, or choose another block.")
    if lead.gate is None:
        message = "No gate is set, and no test command is evident."
        raise Refusal(Code.NO_GATE_DERIVABLE, message, "Run `remit brain set --gate CMD`.")
    return lead
