"""Where a report stands."""

from enum import StrEnum

from msgspec import field
from msgspec.structs import replace

from remit.domain.instants import Instant
from remit.domain.limits import clip
from remit.domain.missions.letters import Letter, Phase
from remit.domain.refusals import Code
from remit.domain.reports.events import ReportChartered, ReportDismissed, ReportEvent, ReportFiled, ReportRefused
from remit.domain.text import printable_line
from remit.domain.values import Value

MAX_TITLE_BYTES = 160
_TO_THE_SECOND = len("2026-03-01T09:30:00")


class Fate(StrEnum):
    PENDING = "pending"
    """It fits no single brain."""
    WAITING = "waiting"
    """For the sweep, or for a free slot."""
    REFUSED = "refused"
    IN_FLIGHT = "in_flight"
    FAILED = "failed"
    FIXED = "fixed"
    RECURRED = "recurred"
    DISMISSED = "dismissed"


class ReportState(Value, frozen=True):
    report_id: str
    position: int
    """Of the event that holds its full text."""
    written_at: Instant
    kind: str = field(name="class")
    title: str
    repo: str | None
    signature: str
    filed_from: str | None
    brain_id: str | None
    code: Code | None = None
    """The refusal that stands."""
    path: str | None = None
    block_id: str | None = None
    mission_id: str | None = None
    in_flight: bool = False
    fixed_at: Instant | None = None
    dismissed: bool = False
    duplicate_of: str | None = None
    recurrence_of: str | None = None
    """The fixed report that this one says again."""
    recurred_as: str | None = None
    """The latest report that said this one again after its fix."""


def age_order(report: ReportState) -> tuple[Instant, int]:
    """Oldest first, and between equals the one filed first."""
    return report.written_at, report.position


def fate_of(report: ReportState) -> Fate:
    """The first that fits."""
    fates = (
        (report.in_flight, Fate.IN_FLIGHT),
        (report.dismissed, Fate.DISMISSED),
        (report.recurred_as, Fate.RECURRED),
        (report.fixed_at, Fate.FIXED),
        (report.mission_id, Fate.FAILED),
        (report.recurrence_of, Fate.RECURRED),
        (report.brain_id is None, Fate.PENDING),
        (report.code in (None, Code.CAP_REACHED), Fate.WAITING),
    )
    return next((fate for fits, fate in fates if fits), Fate.REFUSED)


def filed(event: ReportFiled, position: int) -> ReportState:
    report = event.report
    said = (
        report.written_at,
        report.kind,
        clip(printable_line(report.what), MAX_TITLE_BYTES),
        report.repo,
        event.signature,
    )
    return ReportState(event.report_id, position, *said, event.filed_from, event.brain_id)


def evolve(report: ReportState, event: ReportEvent) -> ReportState:
    match event:
        case ReportRefused(code=code, brain_id=brain_id, path=path, block_id=block_id):
            return replace(report, code=code, brain_id=brain_id, path=path, block_id=block_id)
        case ReportChartered(brain_id=brain_id, mission_id=mission_id, path=path, block_id=block_id):
            return replace(taken_up(report, mission_id), brain_id=brain_id, path=path, block_id=block_id)
        case ReportDismissed():
            return replace(report, dismissed=True)
    return report


def taken_up(report: ReportState, mission_id: str) -> ReportState:
    """By a charter, or by the retry of one."""
    fresh = replace(report, code=None, fixed_at=None, dismissed=False, duplicate_of=None, recurred_as=None)
    return replace(fresh, mission_id=mission_id, in_flight=True)


def ended(report: ReportState, mission_id: str, last: Letter) -> ReportState:
    """Only a landing fixes a report."""
    if last.phase is Phase.LANDED:
        return replace(report, mission_id=mission_id, in_flight=False, fixed_at=last.at)
    return replace(report, in_flight=False) if mission_id == report.mission_id else report


def recurs(report: ReportState, original: ReportState) -> bool:
    """Whether it was written after the same fault's fix had landed. Spools seldom tell time finer than a second."""
    return original.fixed_at is not None and report.written_at >= original.fixed_at[:_TO_THE_SECOND]
