"""How far a session's usage has been read."""

from msgspec.structs import replace

from remit.domain.instants import Instant
from remit.domain.usage.events import (
    Cursor,
    ProgramTotal,
    TranscriptNamed,
    TranscriptsClosed,
    UsageEvent,
    UsageRead,
    UsageTotalled,
)
from remit.domain.values import Value


class Transcript(Value, frozen=True):
    file: str
    agent: str
    named: TranscriptNamed | None = None
    """None for a sub-agent's that no hook has named."""
    cursor: Cursor = Cursor()
    read_at: Instant | None = None

    @property
    def is_a_subagents(self) -> bool:
        return self.named is None or self.named.parent is not None


class FollowedSession(Value, frozen=True):
    named: TranscriptNamed
    """The last of its own agent's or, until there is one, of a sub-agent's."""
    active_at: Instant
    is_closed: bool = False
    spends: int = 0
    totalled: int = 0
    """How many of its spends the program's own total has settled."""
    total: ProgramTotal | None = None
    totalled_through: Instant | None = None
    """The time of the last response that its totals are known to cover."""
    was_killed: bool = False
    """Since that total, a process of it ended without giving another."""

    @property
    def session_id(self) -> str:
        return self.named.session_id

    @property
    def agent(self) -> str:
        return self.named.parent or self.named.agent


def evolve(session: FollowedSession | None, event: UsageEvent) -> FollowedSession:
    if isinstance(event, TranscriptNamed):
        if session is None:
            return FollowedSession(event, event.at)
        session = replace(session, active_at=event.at, is_closed=False)
        if event.parent:
            return session
        is_another_process = event.process != session.named.process
        return replace(session, named=event, was_killed=session.was_killed or (is_another_process and _owes(session)))
    assert session is not None
    if isinstance(event, UsageRead):
        spends, total = session.spends + len(event.spent), event.inherited or session.total
        return replace(session, active_at=event.at, spends=spends, total=total)
    if isinstance(event, UsageTotalled):
        spends = session.totalled + len(event.spent)
        through = max((each.at for each in event.spent if each.at < each.read_at), default=session.totalled_through)
        session = replace(session, totalled_through=through)
        return replace(session, spends=spends, totalled=spends, total=event.total, was_killed=False)
    return replace(session, is_closed=isinstance(event, TranscriptsClosed))


def evolve_transcript(transcript: Transcript | None, event: TranscriptNamed | UsageRead) -> Transcript:
    known = transcript or Transcript(event.file, event.agent)
    if isinstance(event, TranscriptNamed):
        return replace(known, agent=event.agent, named=event)
    return replace(known, cursor=event.cursor, read_at=event.at)


def _owes(session: FollowedSession) -> bool:
    return session.spends > session.totalled
