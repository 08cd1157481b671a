"""What Remit does at each moment in the life of a sub-agent, and as the session that holds them ends."""

from collections.abc import Callable

from msgspec.structs import replace

from remit.domain.limits import clip
from remit.domain.presences.events import AgentKind
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import mask
from remit.domain.sessions.agents import AgentStep, digest
from remit.domain.sessions.decide import Sighting
from remit.domain.sessions.hook_events import Answer, Authors, Moment, Subagent
from remit.domain.sessions.match_spawn import SpawnMatch, title_of
from remit.domain.sessions.spawns import SpawnRequest
from remit.projections.presences import Roster
from remit.service.sessions import subagents
from remit.service.sessions.hook import Hook
from remit.service.sessions.left_work import observe_left_work
from remit.service.sessions.record_step import leave_everywhere, record_step
from remit.service.sessions.turns import record_stop

MAX_KIND_BYTES = 120


def _spawn(hook: Hook) -> None:
    from remit.service.sessions.spawn import spawn  # No other moment ranks files.

    event, asked = hook.event, hook.event.subagent
    if asked.prompt is None and not event.hides_tasks:
        raise Refusal(Code.INVALID_INPUT, "The sub-agent has no prompt.", "")
    spawn_id = digest(asked.call_id or "")
    child = None if event.authors is Authors.NAMED else hook.agent.child(spawn_id)
    request = SpawnRequest(hook.agent, spawn_id, asked.prompt, _kind(asked), asked.description, asked.read_only, child)
    if child:  # First, since a late packet does not hold it back.
        theme = title_of(asked.description or asked.prompt or "")
        record_step(hook.app, hook.caller, child, AgentStep(theme=theme), None)
    packet = spawn(hook.app, hook.caller, request, hook.in_time)
    hook.say(Answer(packet=packet))  # It is on the record as given, so it does not wait on the beat.
    step = AgentStep(kind=None if hook.agent.parent else AgentKind.ORCHESTRATOR)
    hook.say(Answer(hook.beat(step, is_last=True), packet))


def _start(hook: Hook) -> None:
    seen = _sighting(hook)
    title = subagents.start(hook.app, hook.caller, seen, hook.in_time)
    hook.say(Answer(hook.beat(AgentStep(theme=title or seen.kind), is_last=True)))


def _stop(hook: Hook) -> None:
    if hook.event.authors is not Authors.NAMED:
        _stop_by_task(hook)
    else:
        stop(hook, _sighting(hook))


def record_return(hook: Hook) -> None:
    """Record which sub-agent a parent's call was for, and grade it if that was all that its grade waited for."""
    returned = hook.event.subagent
    if returned.given_id:
        seen = replace(_sighting(hook), is_return=True)
        if seen.report is not None:
            leave_everywhere(hook.app, seen.child)
            record_stop(hook, seen.child, finished=True)
        caller = replace(hook.caller, cwd=returned.worktree or hook.caller.cwd)
        _grade(hook, subagents.observe(hook.app, caller, seen))
    elif returned.report is not None and hook.event.authors is not Authors.NAMED:
        _stop_by_task(hook)


def _stop_by_task(hook: Hook) -> None:
    """Stop the sub-agent with no id that had this task. If none or several fit, they are cut off later."""
    shown, top = hook.event.subagent, hook.agent
    if name := subagents.who_stopped(hook.app, top.session_id, shown.prompt, shown.report or ""):
        child = top.named_child(name)
        if shown.files:
            record_step(hook.app, hook.caller, child, AgentStep(shown.files), None)
        stop(hook, Sighting(child, report=shown.report or ""))


def stop(hook: Hook, seen: Sighting) -> None:
    due = subagents.observe(hook.app, hook.caller, seen)
    leave_everywhere(hook.app, seen.child)
    record_stop(hook, seen.child, finished=hook.event.moment in (Moment.CHILD_STOP, Moment.SPAWN_RETURN))
    _grade(hook, due)
    observe_left_work(hook.app, hook.caller, seen.child)


def _end_session(hook: Hook) -> None:
    with hook.app.log.read() as view:
        was_at_work = any(p.busy and p.agent_id == hook.agent.name for p in view.of(Roster).possibly_live(view.now))
    leave_everywhere(hook.app, hook.agent)
    record_stop(hook, hook.agent, finished=False, running=())
    settlement = subagents.end_session(hook.app, hook.agent.session_id)
    for name in settlement.unmatched:
        message = f"Nothing showed which of several packets was that of {name}, so it was not graded."
        hook.drop(Refusal(Code.AMBIGUOUS_ID, message, "See `remit delegations`, and `remit debrief` its own."))
    _grade(hook, settlement.to_grade)
    observe_left_work(hook.app, hook.caller, hook.agent, was_at_work=was_at_work)


def _grade(hook: Hook, due: list[SpawnMatch]) -> None:
    for each in due:
        from remit.service.sessions.grades import grade  # Most events leave nothing to grade.

        try:
            grade(hook, each)
        except (Refusal, OSError) as error:  # It stops no other.
            hook.drop(error)


def _sighting(hook: Hook) -> Sighting:
    shown = hook.event.subagent
    if not shown.given_id:
        raise Refusal(Code.INVALID_INPUT, "The event names no sub-agent.", "")
    spawn_id = shown.call_id and digest(shown.call_id)
    return Sighting(hook.agent.child(shown.given_id), _kind(shown), spawn_id, shown.report)


def _kind(shown: Subagent) -> str | None:
    return shown.kind and clip(mask(shown.kind), MAX_KIND_BYTES)


HANDLERS: dict[Moment, Callable[[Hook], None]] = {
    Moment.SPAWN: _spawn,
    Moment.CHILD_START: _start,
    Moment.CHILD_STOP: _stop,
    Moment.SESSION_END: _end_session,
}
