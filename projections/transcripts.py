"""How far each transcript has been read, and which responses have been counted."""

from remit.domain.usage.events import (
    Counted,
    ProgramTotal,
    TranscriptNamed,
    TranscriptsClosed,
    UsageEvent,
    UsageRead,
    UsageTotalled,
)
from remit.domain.usage.state import FollowedSession, Transcript, evolve, evolve_transcript
from remit.projections.projection import Projection
from remit.projections.rows import Table, key


class Transcripts(Projection):
    version = 3
    folds = (TranscriptNamed, UsageRead, UsageTotalled, TranscriptsClosed)
    sessions = Table(FollowedSession, order=lambda session: "" if session.is_closed else key(session.named.host))
    files = Table(Transcript)
    totals = Table(ProgramTotal)
    responses = Table(dict[str, Counted])
    """By the digest of an id, and then by session, since a service may give one id twice."""

    def apply(self, event: UsageEvent, position: int) -> None:
        self.sessions.put(event.session_id, evolve(self.sessions.get(event.session_id), event))
        if isinstance(event, TranscriptNamed | UsageRead):
            transcript = evolve_transcript(self.file(event.session_id, event.file), event)
            self.files.put(key(event.session_id, event.file), transcript)
        elif isinstance(event, UsageTotalled):
            self.totals.put(key(event.total.meter_id, position), event.total)
        for each in event.counted if isinstance(event, UsageRead) else ():
            self.responses.put(each.digest, self.counted(each.digest) | {event.session_id: each})

    def followed(self, host: str) -> list[FollowedSession]:
        return self.sessions.under(key(host))

    def total_of(self, session_id: str) -> ProgramTotal | None:
        return self.sessions[session_id].total

    def on_meter(self, meter_id: str) -> list[ProgramTotal]:
        return self.totals.under(key(meter_id))

    def file(self, session_id: str, file: str) -> Transcript | None:
        return self.files.get(key(session_id, file))

    def files_of(self, session_id: str) -> list[Transcript]:
        return self.files.under(key(session_id))

    def counted(self, digest: str) -> dict[str, Counted]:
        return self.responses.get(digest) or {}
