"""Whose transcripts a hook's event names, and when that is news."""

from collections.abc import Callable

from msgspec.structs import replace

from remit.domain.instants import Instant
from remit.domain.sessions.agents import Agent
from remit.domain.sessions.hook_events import Authors, HookEvent, Moment
from remit.domain.usage.events import TranscriptNamed
from remit.domain.usage.state import FollowedSession, Transcript
from remit.domain.values import Value

PROGRAMS = ("claude", "codex", "gemini")
"""Those whose transcripts show usage."""
MAX_NAME_CHARACTERS = 1_000


class Whereabouts(Value, frozen=True):
    brain_id: str
    branch: str | None
    host: str


def concerns_usage(event: HookEvent) -> bool:
    """A sub-agent with an id has a stop of its own, so the return of its parent's call adds nothing."""
    is_repeat = event.moment is Moment.SPAWN_RETURN and event.authors is Authors.NAMED
    return event.program in PROGRAMS and not is_repeat


def name_transcripts(
    event: HookEvent,
    agent: Agent,
    place: Whereabouts | None,
    session: FollowedSession | None,
    known: Callable[[str], Transcript | None],
    at: Instant,
) -> list[TranscriptNamed]:
    """Record each transcript that is new, or whose agent has moved or ended.

    A session that has left every repository, or has removed its worktree, has no `place`, and stays where it was.
    """
    if place is None and session:
        place = Whereabouts(session.named.brain_id, session.named.branch, session.named.host)
    if place is None:
        return []
    of = (agent.session_id, place.brain_id, event.program, event.session[:MAX_NAME_CHARACTERS])
    how = (event.moment is Moment.SESSION_END, event.continues or bool(session and session.named.continues))
    due = []
    for whose, file in _files_of(event, agent):
        named = TranscriptNamed(
            *of, whose.name, whose.parent, place.host, file, place.branch, agent.process, *how, at=at
        )
        last = transcript.named if (transcript := known(file)) else None
        is_known = last and session and not session.is_closed and replace(last, at=at) == named
        if not is_known and not (last and whose != agent):  # A sub-agent does not show where its parent is.
            due.append(named)
    return due


def _files_of(event: HookEvent, agent: Agent) -> list[tuple[Agent, str]]:
    """Whose transcripts an event names. A sub-agent's event names its parent's too, or only that, or only its own."""
    top = replace(agent, name=agent.parent or agent.name, parent=None)
    main, own = event.transcript, event.child_transcript
    if event.child and main and (main == own or event.child in main.rpartition("/")[2]):
        main, own = None, main
    named = ((top, main), (agent, own if event.child else None))
    return [(whose, file) for whose, file in named if file and file.isprintable() and len(file) < MAX_NAME_CHARACTERS]
