"""What Remit learns from a session's transcripts."""

from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.processes import Process
from remit.domain.usage.tokens import ModelUsage, Tokens
from remit.domain.values import Value


class Spend(Value, frozen=True, omit_defaults=True):
    """What one agent used of one model: in one call of a run, or in one turn and one quarter of an hour."""

    source: str
    """The id of its session or run."""
    number: int
    """Its place among its source's. A later one with the same number replaces it."""
    brain_id: str | None
    mission_id: str | None
    agent: str
    program: str | None
    model: str | None
    at: Instant
    """When its last response came."""
    read_at: Instant
    tokens: Tokens | None
    usd: float | None
    at_list_prices: bool = False
    lower_bound: bool = False
    unfinished: int = 0
    """How many of its responses were written down before their output was counted."""
    reads_only: bool = False
    """It was spent by a judge, or by a sub-agent that changed nothing, so its mission's fate is not their doing."""
    is_provisional: bool = False
    """Its agent had changed nothing in that turn yet, so its mission is only that of the branch where it stood."""


class Cursor(Value, frozen=True):
    """Where the last read of a file stopped."""

    offset: int = 0
    digest: str = ""
    """Of the bytes just before that, by which a file that was replaced is known."""


class Counted(Value, frozen=True, array_like=True):
    """A response that has been counted."""

    digest: str
    """Of the program's id for it."""
    written_at: str
    """As its first line says. A copy in another session says the same."""
    output: int
    is_copy: bool = False
    """It was made, and paid for, in the session that this one was forked from."""


class ProgramTotal(Value, frozen=True):
    """A program's own account of a session so far, sub-agents included."""

    usd: float
    models: tuple[ModelUsage, ...]
    meter_id: str
    """Tells one running total from another. A resumed or forked session goes on with its original's."""


class UsageEvent(Event, frozen=True):
    session_id: str
    brain_id: str

    @property
    def stream(self) -> str:
        return f"{self.session_id}/usage"


class TranscriptNamed(UsageEvent, frozen=True):
    """A hook showed where an agent's transcript is, and where the agent works now."""

    topic = "usage.transcript_named"
    program: str
    session: str
    """The program's own id for the session."""
    agent: str
    parent: str | None
    host: str
    file: str
    branch: str | None
    process: Process | None
    ended: bool
    continues: bool = False
    """The session goes on from an earlier conversation, so its program's total may go on from that one's."""


class UsageRead(UsageEvent, frozen=True, omit_defaults=True):
    """A transcript was read on, and showed this much more."""

    topic = "usage.read"
    agent: str
    file: str
    cursor: Cursor
    counted: tuple[Counted, ...] = ()
    spent: tuple[Spend, ...] = ()
    inherited: ProgramTotal | None = None
    """The total of the session that this one was forked from, which its own will include."""
    reassigned: tuple[Spend, ...] = ()
    """Earlier spends of this turn, with the mission that it has turned out to be for."""


class UsageTotalled(UsageEvent, frozen=True):
    """The program gave its own total. What was spent since its last is restated, to add up to that."""

    topic = "usage.totalled"
    total: ProgramTotal
    spent: tuple[Spend, ...]


class TranscriptsClosed(UsageEvent, frozen=True):
    """A session has long been over, so its transcripts are not looked at again unless it is resumed."""

    topic = "usage.transcripts_closed"
