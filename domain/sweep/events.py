"""What a tick records, so that no later one does the same again."""

from remit.domain.events import Event
from remit.domain.values import Value


class Bookmark(Value, frozen=True):
    """How far a spool has been read."""

    offset: int = 0
    lines: int = 0
    fingerprint: str = ""
    """Of the bytes at its start and before the offset, by which a replaced file is known."""


class Rejected(Value, frozen=True):
    """A line of a spool that is no report."""

    line: int
    cause: str


class SweepEvent(Event, frozen=True):
    @property
    def stream(self) -> str:
        return "sweep"


class SpoolRead(SweepEvent, frozen=True):
    """The sweep read a host's spool of reports up to this bookmark, and rejected these lines."""

    topic = "sweep.spool_read"
    host: str
    bookmark: Bookmark
    rejected: tuple[Rejected, ...]


class Reconsidered(SweepEvent, frozen=True):
    """The refusals that stand in a brain hold under these circumstances."""

    topic = "sweep.reconsidered"
    host: str
    brain_id: str | None
    """None for the reports that wait for a brain."""
    circumstances: str


class Notified(SweepEvent, frozen=True):
    """The notification command is run for this candidate or question, now and never again."""

    topic = "sweep.notified"
    mission_id: str
    commit: str
    """Empty for a question."""
