"""Noting where a hooked agent's transcript is, and reading it. The session's next hook waits only for the first."""

from functools import partial

from remit.domain.sessions.hook_events import Moment
from remit.domain.usage.events import TranscriptNamed
from remit.domain.usage.naming import Whereabouts, concerns_usage, name_transcripts
from remit.projections.transcripts import Transcripts
from remit.service.brains.binding import bind
from remit.service.ports.log import View
from remit.service.sessions.hook import Hook


def record_usage(hook: Hook) -> None:
    """Note the transcript of an agent that was let go, and read what is new. A start reads every session's."""
    event = hook.event
    if not concerns_usage(event):
        return
    _note_transcripts(hook)
    if event.moment in (Moment.STEP, Moment.CHILD_START) or not hook.step_aside():
        return
    from remit.service.usage import reading

    if event.moment is Moment.SESSION_START:
        reading.catch_up(hook.app)
    else:
        reading.read_session(hook.app, hook.agent.session_id)


def _note_transcripts(hook: Hook) -> None:
    """Most events name what is known already, and take no lock."""
    app, session_id = hook.app, hook.agent.session_id
    binding = bind(app, hook.caller) if app.places.locate(hook.event.cwd) else None
    place = Whereabouts(binding.brain.brain_id, binding.checkout.branch, app.host) if binding else None

    def due(view: View) -> list[TranscriptNamed]:
        known = view.of(Transcripts)
        session, files = known.sessions.get(session_id), partial(known.file, session_id)
        # A slow start may get here after its session has ended, and must not reopen it.
        last = session.named.process if session and session.named.ended else None
        if last and last == hook.agent.process and not app.processes.alive(last):
            return []
        return name_transcripts(hook.event, hook.agent, place, session, files, view.now)

    with app.log.read() as view:
        if not due(view):
            return
    with app.log.transaction() as log:
        log.append(*due(log))
