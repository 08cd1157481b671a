"""Filing, chartering and dismissing a report. What the sweep charters or refuses by itself is in `composer`."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from remit.domain.brains.sight import Sight
from remit.domain.brains.state import Brain
from remit.domain.instants import Instant
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.reports.charter import Charter
from remit.domain.reports.composer import Lead
from remit.domain.reports.events import ReportChartered, ReportDismissed, ReportFiled
from remit.domain.reports.isolation import may_file, may_reach
from remit.domain.reports.report import Report, signature
from remit.domain.reports.state import ReportState
from remit.domain.stamp_choices import require_as_chosen
from remit.domain.stamps import Stamp

# It names no brain, since the name of an isolated one is its own.
_ISOLATED = "A report neither enters nor leaves an isolated brain."


def file(
    known: ReportState | None,
    report: Report,
    about: Sequence[str],
    seen: Sight,
    filed_from: str | None,
    at: Instant,
    clone_id: str | None = None,
) -> list[ReportFiled]:
    """File a report, once. `about` holds the brains that its `repo` can mean; of several, none is guessed."""
    if not may_file(seen, about):
        raise Refusal(Code.ISOLATED_BRAIN, _ISOLATED, "File it from the checkout that it is about, and name no repo.")
    if known:
        return []
    report = replace(report, written_at=min(report.written_at, at))  # One from the future would never grow old.
    brain_id = about[0] if len(about) == 1 else None
    return [ReportFiled(report.report_id, report, signature(report), brain_id, filed_from, clone_id, at=at)]


def charter(
    report: ReportState, charter: Charter, brains: Mapping[str, Brain], stamp: Stamp | None, at: Instant
) -> ReportChartered:
    """Charter a report. The owner's stamp outranks its class and age, a duplicate, an unratified block and the caps."""
    require_unresolved(report)
    brain_id, lead = require_reachable(report, charter.brain_id, brains), charter.lead
    gate = require_workable(lead)
    facts = (report.report_id, brain_id, charter.mission_id, lead.block_id, gate, lead.path)
    require_as_chosen(stamp, chartered := ReportChartered(*facts, stamp, at=at))
    return chartered


def charter_to_replace(report: ReportState, unstarted: Mission | None, block_id: str | None) -> Mission | None:
    """Choose the open charter that gives way: one that nobody has started, when the owner names another block."""
    return unstarted if block_id not in (None, report.block_id) else None


def dismiss(report: ReportState, stamp: Stamp, at: Instant) -> list[ReportDismissed]:
    """Take a report off the sweep's queues, and a recurrence out of the tray. It can still be chartered."""
    require_unresolved(report)
    return [] if report.dismissed else [ReportDismissed(report.report_id, stamp, at=at)]


def require_reachable(report: ReportState, brain_id: str | None, brains: Mapping[str, Brain]) -> str:
    """Return the brain's id, or refuse if the report cannot be chartered there now."""
    if brain_id is None or brain_id not in brains:
        raise Refusal(Code.FOREIGN_BRAIN, "The report fits no single brain.", "Choose the brain that it is about.")
    if not may_reach(report, brain_id, brains):
        raise Refusal(Code.ISOLATED_BRAIN, _ISOLATED, "Lift the isolation, or file it anew in that brain.")
    return brain_id


def require_workable(lead: Lead) -> str:
    """Return the lead's gate, or refuse. A runner needs somewhere to start, leave to work there, and a gate."""
    if lead.path is None and lead.block is None:
        raise Refusal(Code.UNKNOWN_BLOCK, "The report points at no file.", "Choose the block that it is about.")
    if lead.block and lead.block.ratified and lead.block.shape.human_only:
        message = f"The report leads to {lead.block.name}, which is yours alone."
        raise Refusal(Code.HUMAN_ONLY, message, "Mend it yourself, or choose another block.")
    if lead.gate is None:
        message = "No gate is set, and no test command is evident."
        raise Refusal(Code.NO_GATE_DERIVABLE, message, "Run `remit brain set --gate CMD`.")
    return lead.gate


def require_unresolved(report: ReportState) -> None:
    """Refuse a report that is being mended, or has been. A second charter would pay for the same work again."""
    if report.fixed_at:
        message = f"The report has been fixed, by {report.mission_id}."
        raise Refusal(Code.INVALID_TRANSITION, message, "If the fault is back, report it anew.", fate="fixed")
    if report.in_flight:
        message, next_move = "The report has an open charter.", "Land, reject or archive its mission first."
        raise Refusal(Code.INVALID_TRANSITION, message, next_move, mission_id=report.mission_id)
