"""Reading sessions' transcripts from where the last read stopped. All that a read knows is in the log."""

from msgspec.structs import replace

from remit.domain.brains.sight import OWNERS_SIGHT, Sight
from remit.domain.instants import Instant
from remit.domain.refusals import Code, Refusal
from remit.domain.sessions.agents import Agent
from remit.domain.usage import attribution, decide
from remit.domain.usage.decide import UsagePassage
from remit.domain.usage.events import Spend, UsageRead
from remit.domain.usage.state import FollowedSession, Transcript
from remit.projections.spending import Spending
from remit.projections.transcripts import Transcripts
from remit.service.app import App
from remit.service.home import is_paused
from remit.service.ports.log import View
from remit.service.ports.usage import ChildTranscript
from remit.service.usage.missions import turn_so_far


def catch_up(app: App, seen: Sight = OWNERS_SIGHT) -> None:
    """Read what this host's sessions have written since their last hook. A log that is read-only is left as it is."""
    with app.log.read() as view:
        followed = [] if is_paused(view) else view.of(Transcripts).followed(app.host)
        now = view.now
    try:
        for session in (each for each in followed if seen.sees(each.named.brain_id)):
            read_session(app, session.session_id)
            is_alive = session.named.process is not None and app.processes.alive(session.named.process)
            if decide.close(session, is_alive, now):
                with app.log.transaction() as log:
                    log.append(*decide.close(log.of(Transcripts).sessions[session.session_id], is_alive, log.now))
    except Refusal as refusal:
        if refusal.code is not Code.STORE_UNAVAILABLE:
            raise


def read_session(app: App, session_id: str) -> None:
    """Read a session's own transcript and its sub-agents'. A total covers them all, so they come before it."""
    with app.log.read() as view:
        session, files = view.of(Transcripts).sessions.get(session_id), view.of(Transcripts).files_of(session_id)
    if session is None:
        return
    has_grown = False
    for own in (each for each in files if not each.is_a_subagents):
        transcript: Transcript | None = own
        while transcript:
            passage = app.transcripts.read(session.named.program, own.file, transcript.cursor)
            if passage.total:
                _read_children(app, session, passage.next_at, search=True)
            has_grown |= bool(passage.responses)
            transcript = _record(app, session_id, transcript, passage)
    _read_children(app, session, None, search=has_grown or not session.named.ended)


def _read_children(app: App, session: FollowedSession, before: Instant | None, *, search: bool) -> None:
    program = session.named.program
    with app.log.read() as view:
        files = view.of(Transcripts).files_of(session.session_id)
        own = [each.file for each in files if search and not each.is_a_subagents]
        found = [child for file in own for child in app.transcripts.children(program, file, session.named.session)]
        children = [each for each in files if each.is_a_subagents] + _unnamed(view, session, files, found)
    for child in children:
        transcript: Transcript | None = child
        while transcript:
            passage = app.transcripts.read(program, child.file, transcript.cursor, before)
            transcript = _record(app, session.session_id, transcript, passage)


def _unnamed(
    view: View, session: FollowedSession, known: list[Transcript], found: list[ChildTranscript]
) -> list[Transcript]:
    """The transcripts that no hook has named. A sub-agent of Gemini CLI has no id, and is named for its spawn."""
    files, names = {each.file for each in known}, {each.agent for each in known}
    top, spawns = Agent(session.agent, session.session_id, None, None), {}
    if (new := [each for each in found if each.file not in files]) and session.named.program == "gemini":
        from remit.domain.sessions.events import Spawned

        events = (event for event in view.events(session.session_id) if isinstance(event, Spawned))
        spawns = {name: event.at for event in events if (name := top.child(event.spawn_id).name) not in names}
    transcripts = []
    for each in new:
        name = decide.spawn_of(each.started_at, spawns) or top.child(each.given_id).name
        spawns.pop(name, None)
        transcripts.append(Transcript(each.file, name))
    return transcripts


def _record(app: App, session_id: str, transcript: Transcript, passage: UsagePassage) -> Transcript | None:
    """Record a passage, and give the transcript to read on from, if there is more.

    It is decided once with no lock, which prices it and spares the lock if nothing is new. Under the lock it is decided
    again, so that of two readers only the first counts it.
    """
    if not (passage.responses or passage.total or decide.is_far(transcript.cursor, passage.cursor)):
        return None
    with app.log.read() as view:
        is_news = bool(_decided(app, view, session_id, transcript, passage)[0])
    for each in passage.total.models if is_news and passage.total else ():
        app.prices(each.model, each.tokens, view.now, None)  # So that the table is not loaded under the lock.
    if is_news:
        with app.log.transaction() as log:
            events, blank = _decided(app, log, session_id, transcript, passage)
            log.append(*events)
            if passage.total and not transcript.is_a_subagents:
                session = log.of(Transcripts).sessions[session_id]
                spends = log.of(Spending).numbered(session_id, session.totalled)
                others = log.of(Transcripts).on_meter(passage.total.meter_id)
                log.append(*decide.settle(session, passage.total, spends, others, blank, app.prices))
    return replace(transcript, cursor=passage.cursor) if passage.has_more else None


def _decided(
    app: App, view: View, session_id: str, transcript: Transcript, passage: UsagePassage
) -> tuple[list[UsageRead], Spend]:
    known = view.of(Transcripts)
    session, stored = known.sessions[session_id], known.file(session_id, transcript.file) or transcript
    turn = turn_so_far(view, session, stored)
    blank = decide.blank_spend(session, stored, turn.mission_id, turn.has_changed_files, view.now)
    earlier = view.of(Spending).numbered(session_id, session.totalled) if turn.mission_id else []
    moved = attribution.reassigned(earlier, blank, turn.began_at)
    return decide.read(session, stored, passage, blank, known.counted, known.total_of, app.prices, moved), blank
