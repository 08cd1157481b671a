"""What stands behind an edit: its prompt, and its mission with the grade, the proof and the stamp."""

from remit.domain.brains.sight import Sight
from remit.domain.instants import Instant
from remit.domain.lines.events import LinesWritten
from remit.domain.values import Value
from remit.service.ports.log import View


class LineMission(Value, frozen=True):
    mission_id: str
    title: str
    phase: str


class LineGrade(Value, frozen=True):
    delegation_id: str
    verdict: str
    outcome: str | None


class LineProof(Value, frozen=True):
    command: str
    result: str
    commit: str
    at: Instant


class LineStamp(Value, frozen=True):
    by: str
    """The passkey's name, or `owner` where the stamp is not signed."""
    origin: str
    at: Instant
    way: str


class Reasons(Value, frozen=True):
    """All that is None is unknown, or has not happened."""

    agent: str | None = None
    program: str | None = None
    model: str | None = None
    prompt: str | None = None
    """What a person typed, or the task of a sub-agent or a runner."""
    session_id: str | None = None
    run_id: str | None = None
    mission: LineMission | None = None
    grade: LineGrade | None = None
    proof: LineProof | None = None
    stamp: LineStamp | None = None


def reasons_for(view: View, seen: Sight, edit: LinesWritten, commit: str | None) -> Reasons:
    return Reasons(edit.writer.agent, None, edit.writer.model, None, edit.writer.session_id, edit.writer.run_id)
