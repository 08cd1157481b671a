"""Where a report stands: its fate, what it waits for, and which report it repeats."""

from enum import StrEnum

from msgspec import field
from msgspec.structs import replace

from remit.domain.events import Event
from remit.domain.instants import Instant, is_earlier
from remit.domain.limits import clip
from remit.domain.missions.events import LetterPosted, MissionOpened
from remit.domain.missions.letters import Phase
from remit.domain.refusals import Code
from remit.domain.reports.events import ReportChartered, ReportDismissed, ReportFiled, ReportMoved, ReportRefused
from remit.domain.reports.report import ForgeIssue
from remit.domain.text import printable_line
from remit.domain.values import Value

MAX_TITLE_BYTES = 160


class Fate(StrEnum):
    PENDING = "pending"
    """It fits no single brain."""
    WAITING = "waiting"
    """For the sweep or a free slot or, if it is an issue, for the owner."""
    REFUSED = "refused"
    IN_FLIGHT = "in_flight"
    FAILED = "failed"
    FIXED = "fixed"
    RECURRED = "recurred"
    DISMISSED = "dismissed"


class Queue(StrEnum):
    """What a report waits for, so that the sweep looks at it again only when its cause can have passed."""

    NEW = "new"
    """For the next tick."""
    SLOT = "slot"
    """For a free slot."""
    BRAIN = "brain"
    """For a change among the brains."""
    MAP = "map"
    """For a change to its brain's blocks, gate or code."""
    OWNER = "owner"
    """For the owner's Charter. The sweep never looks at it."""


_QUEUES = {
    None: Queue.NEW,
    Code.CAP_REACHED: Queue.SLOT,
    Code.FOREIGN_BRAIN: Queue.BRAIN,
    Code.UNKNOWN_BLOCK: Queue.MAP,
    Code.HUMAN_ONLY: Queue.MAP,
    Code.NO_GATE_DERIVABLE: Queue.MAP,
}


class ReportState(Value, frozen=True):
    report_id: str
    position: int
    """Of the event that holds its full text."""
    written_at: Instant
    kind: str = field(name="class")
    title: str
    """It goes into commit messages and notifications, so it holds no colours or control characters."""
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
    issue: ForgeIssue | None = None


def age_order(report: ReportState) -> tuple[Instant, int]:
    """Sort oldest first, and between equals the one filed first."""
    return report.written_at, report.position


def fate_of(report: ReportState) -> Fate:
    """Name what became of a report. The first fate that fits wins."""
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


def queue_of(report: ReportState) -> Queue | None:
    """Say what the report waits for, or None if it waits for nothing."""
    if is_settled(report):
        return None
    if report.issue:
        return Queue.OWNER
    return Queue.BRAIN if report.code and report.brain_id is None else _QUEUES.get(report.code)


def evolve(report: ReportState | None, event: Event, position: int = 0) -> ReportState:
    """Fold in an event of the report, or of a mission that works on it: its charter, or a retry of that."""
    if isinstance(event, ReportFiled):
        text = event.report
        title = clip(printable_line(text.what.partition("\n")[0] if text.issue else text.what), MAX_TITLE_BYTES)
        said = (text.written_at, text.kind, title, text.repo, event.signature)
        return ReportState(event.report_id, position, *said, event.filed_from, event.brain_id, issue=text.issue)
    assert report is not None
    match event:
        case ReportRefused(code=code, brain_id=brain_id, path=path, block_id=block_id):
            return replace(report, code=code, brain_id=brain_id, path=path, block_id=block_id)
        case ReportChartered(brain_id=brain_id, mission_id=mission_id, path=path, block_id=block_id):
            return replace(_in_flight(report, mission_id), brain_id=brain_id, path=path, block_id=block_id)
        case ReportMoved(brain_id=brain_id, filed_from=filed_from) if brain_id != report.brain_id:
            repo = report.repo if brain_id else None  # Or the sweep would place it by that name again.
            return replace(report, brain_id=brain_id, filed_from=filed_from, repo=repo, code=None, block_id=None)
        case ReportMoved(filed_from=filed_from):
            return replace(report, filed_from=filed_from)
        case ReportDismissed():
            return replace(report, dismissed=True)
        case MissionOpened(retry_of=str()):
            return _in_flight(report, event.mission_id)
        case LetterPosted(letter=letter) if letter.phase is Phase.LANDED:  # Only a landing fixes a report.
            return replace(report, mission_id=event.mission_id, in_flight=False, fixed_at=letter.at)
        case LetterPosted(letter=letter) if letter.phase.final and event.mission_id == report.mission_id:
            return replace(report, in_flight=False)
    return report


def is_settled(report: ReportState) -> bool:
    """Whether it has been chartered or dismissed. If so it waits for nothing, and repeats no other report."""
    return report.mission_id is not None or report.dismissed


def link_repeat(report: ReportState, original: ReportState) -> tuple[ReportState, ReportState]:
    """Mark a report as a duplicate of the one that was chartered for the same fault, and return both.

    It is a recurrence too if it was written after that fix had landed.
    """
    if is_settled(report):
        return report, original
    if report.duplicate_of is None and original.fixed_at and not is_earlier(report.written_at, original.fixed_at):
        report = replace(report, recurrence_of=original.report_id)
        original = replace(original, recurred_as=report.report_id)
    return replace(report, duplicate_of=original.report_id), original


def _in_flight(report: ReportState, mission_id: str) -> ReportState:
    fresh = replace(report, code=None, fixed_at=None, dismissed=False, duplicate_of=None, recurred_as=None)
    return replace(fresh, mission_id=mission_id, in_flight=True)
