"""Noting where a hooked agent's transcript is. The session's next hook waits for this, and not for the reading."""

from msgspec.structs import replace

from remit.domain.sessions.agents import Agent
from remit.domain.sessions.hook_events import Authors, HookEvent, Moment
from remit.domain.usage.events import TranscriptNamed
from remit.projections.transcripts import Transcripts
from remit.service.brains.binding import bind
from remit.service.sessions.hook import Hook

PROGRAMS = ("claude", "codex", "gemini")
"""Those whose transcripts show usage."""
MAX_NAME_CHARACTERS = 1_000


def record_usage(hook: Hook) -> None:
    """Note the transcript of an agent that was let go, and read what is new. A start reads every session's."""
    event = hook.event
    is_launch = event.moment is Moment.SPAWN_RETURN and event.authors is Authors.NAMED  # Its child has its own stop.
    if event.program not in PROGRAMS or is_launch:
        return
    _name_transcripts(hook)
    if event.moment in (Moment.STEP, Moment.CHILD_START) or not hook.step_aside():
        return
    from remit.service.usage import reading

    if event.moment is Moment.SESSION_START:
        reading.catch_up(hook.app)
    else:
        reading.read_session(hook.app, hook.agent.session_id)


def _name_transcripts(hook: Hook) -> None:
    """A session that has left every repository, or has removed its worktree, stays in the brain where it was."""
    app, event, session_id = hook.app, hook.event, hook.agent.session_id
    binding = bind(app, hook.caller) if app.places.locate(event.cwd) else None
    with app.log.read() as view:
        known = view.of(Transcripts)
        session, due = known.sessions.get(session_id), []
        if binding:
            brain_id, branch = binding.brain.brain_id, binding.checkout.branch
        elif session:
            brain_id, branch = session.named.brain_id, session.named.branch
        else:
            return
        for agent, file in _files_of(event, hook.agent):
            last = (transcript := known.file(session_id, file)) and transcript.named
            who = (session_id, brain_id, event.program, event.session[:MAX_NAME_CHARACTERS], agent.name, agent.parent)
            how = (event.moment is Moment.SESSION_END, event.continues or bool(session and session.named.continues))
            named = TranscriptNamed(*who, app.host, file, branch, agent.process, *how, at=view.now)
            is_known = last and session and not session.is_closed and replace(last, at=view.now) == named
            if not is_known and not (last and agent != hook.agent):  # A sub-agent does not show where its parent is.
                due.append(named)
    if due:
        with app.log.transaction() as log:
            log.append(*(replace(named, at=log.now) for named in due))


def _files_of(event: HookEvent, agent: Agent) -> list[tuple[Agent, str]]:
    """Whose transcripts an event names. A sub-agent's event names its parent's too, or only that, or only its own."""
    top = replace(agent, name=agent.parent or agent.name, parent=None)
    main, own = event.transcript, event.child_transcript
    if event.child and main and (main == own or event.child in main.rpartition("/")[2]):
        main, own = None, main
    named = ((top, main), (agent, own if event.child else None))
    return [(whose, file) for whose, file in named if file and file.isprintable() and len(file) < MAX_NAME_CHARACTERS]
