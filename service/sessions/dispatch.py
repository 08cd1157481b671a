"""What Remit does at each moment of any hooked agent. A step imports nothing beyond this module's own imports."""

from collections.abc import Callable

from msgspec.structs import replace

from remit.domain.sessions.agents import AgentStep
from remit.domain.sessions.hook_events import Answer, Authors, Moment
from remit.projections.presences import Roster
from remit.service.brains.binding import locate
from remit.service.home import is_paused
from remit.service.sessions.hook import Hook
from remit.service.sessions.record_step import end_turn, give_notices, record_command, record_step
from remit.service.sessions.unnamed_subagents import as_its_author, at_work


def dispatch(hook: Hook) -> None:
    with hook.app.log.read() as view:
        if is_paused(view):
            return
    hook = replace(hook, agent=replace(hook.agent, model=hook.event.model))
    if handler := _HANDLERS.get(hook.event.moment):
        handler(hook)
    else:
        from remit.service.sessions.dispatch_subagents import HANDLERS

        HANDLERS[hook.event.moment](hook)
    if hook.event.moment in _STOPS:
        from remit.service.sessions.finished_work import gate_finished_work

        gate_finished_work(hook)
    if hook.event.transcript and (hook.event.prompt or hook.event.moment not in (Moment.STEP, Moment.SPAWN)):
        hook.release()
        from remit.service.sessions.record_usage import record_usage

        record_usage(hook)
    if hook.event.moment is Moment.SESSION_START:
        _build_missing_index(hook)


def _start_session(hook: Hook) -> None:
    """Give the agent north. It also comes mid-turn, after compaction, so `busy` stays."""
    from remit.domain.orientation.north import north_text
    from remit.service.queries.north import north

    app, step = hook.app, AgentStep(busy=None)
    record_step(app, hook.caller, hook.agent, step, None)
    oriented = north_text(north(app, hook.caller, with_feedback=False))  # The beat tells it, if that is in time.
    hook.say(Answer([oriented]))
    if news := hook.beat(step, is_last=True):
        hook.say(Answer([oriented, *news]))


def _build_missing_index(hook: Hook) -> None:
    """Index the code while the agent goes on, so that its first sub-agent's packet comes in time."""
    hook.release()
    app, checkout = hook.app, locate(hook.app, hook.caller)
    if not app.codemap.is_warm(checkout):
        hook.step_aside()
        app.codemap.ingest(checkout, app.changes.snapshot(checkout))


def _step(hook: Hook) -> None:
    event = hook.event
    if event.prompt:
        _stop_cut_off(hook)
    hook = as_its_author(hook)
    theme = _resume(hook) if event.may_resume and hook.agent.parent else None
    if hook.agent.parent and event.command:
        record_command(hook.app, hook.caller, hook.agent, event.command())
    committed_in = []
    # Before the answer, which lets the command run, and before anything is recorded as told, since this may fail.
    if event.command and event.may_commit and (folders := event.command().commits_in):
        from remit.service.sessions.branches import record_commits

        committed_in = record_commits(hook.app, hook.caller, hook.agent, folders)
    step = AgentStep(event.files, event.command, theme=theme)
    if event.diff:
        from remit.service.sessions.shell_edits import edited_by_shell

        step = AgentStep(edited_by_shell(hook, event.diff))
    release = None if committed_in else hook.release  # A mission is opened on the commit that the agent began from.
    news, new_branches = record_step(hook.app, hook.caller, hook.agent, step, hook.hears, release)
    hook.say(Answer(news))
    if event.prompt and not hook.agent.parent:
        hook.release()
        from remit.service.sessions.turns import record_prompt

        record_prompt(hook, event.prompt)
    for binding in (*new_branches, *committed_in):
        from remit.service.sessions.branches import open_branch_mission

        open_branch_mission(hook.app, hook.agent, binding)
    if event.lines:
        hook.release()
        from remit.service.sessions.written_lines import record_lines

        record_lines(hook, event.lines(), step.files)


def _resume(hook: Hook) -> str | None:
    """Start a sub-agent again if it takes a step after its stop took it off the roster. Gives its task's title."""
    with hook.app.log.read() as view:
        if any(each.agent_id == hook.agent.name for each in view.of(Roster).possibly_live(view.now)):
            return None
    from remit.service.sessions.subagents import resume

    return resume(hook.app, hook.caller, hook.agent, hook.in_time)


def _return_from_spawn(hook: Hook) -> None:
    """Answer a parent whose call returns. It waits for the record only if that may make a grade which it is to hear."""
    from remit.domain.sessions.state import session_of

    with hook.app.log.read() as view:
        session = session_of(view.events(hook.agent.session_id))
    if answers_first := not session.may_grade_at_return(has_report=hook.event.subagent.report is not None):
        hook.say(Answer(hook.beat(AgentStep(), is_last=True)))
        hook.release()
    from remit.service.sessions.dispatch_subagents import record_return

    record_return(hook)
    if not answers_first:
        hook.say(Answer(hook.beat(AgentStep())))


def _go_idle(hook: Hook) -> None:
    from remit.service.sessions.turns import record_stop

    given = hook.event.running
    running = None if given is None else {hook.agent.child(each).name for each in given}
    end_turn(hook.app, hook.agent, running)
    record_stop(hook, hook.agent, finished=hook.event.moment is Moment.TURN_END, running=running)


def _end_turn(hook: Hook) -> None:
    _stop_cut_off(hook)
    if hook.event.hears:  # After a sub-agent in the background, this is often the only event.
        hook.say(Answer(give_notices(hook.app, hook.caller, hook.agent, hook.hears)))
    hook.release()
    _go_idle(hook)
    hook.beat(AgentStep(busy=False), listens=False)
    from remit.service.sessions.left_work import observe_left_work

    observe_left_work(hook.app, hook.caller, hook.agent)


def _stop_cut_off(hook: Hook) -> None:
    """Between two turns, stop the sub-agents that were interrupted, or their parent's steps would pass for theirs."""
    for child in at_work(hook) if hook.event.authors is Authors.PARENT_WAITS else ():
        from remit.domain.sessions.decide import Sighting
        from remit.service.sessions.dispatch_subagents import stop

        stop(hook, Sighting(child, report=""))


_STOPS = (Moment.TURN_END, Moment.IDLE, Moment.CHILD_STOP, Moment.SESSION_END)
_HANDLERS: dict[Moment, Callable[[Hook], None]] = {
    Moment.SESSION_START: _start_session,
    Moment.STEP: _step,
    Moment.SPAWN_RETURN: _return_from_spawn,
    Moment.IDLE: _go_idle,
    Moment.TURN_END: _end_turn,
}
