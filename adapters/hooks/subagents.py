"""The events in the life of a sub-agent."""

from collections.abc import Callable

from msgspec.structs import replace

from remit.adapters.hooks import drops
from remit.adapters.hooks.claude_files import first_prompt, is_read_only
from remit.adapters.hooks.hook import Hook
from remit.adapters.hooks.payload import storable, text_in
from remit.domain.limits import clip
from remit.domain.presences.events import AgentKind
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import mask
from remit.domain.sessions.agents import AgentStep, digest
from remit.domain.sessions.decide import Sighting, SpawnRequest
from remit.domain.sessions.match_spawn import SpawnMatch
from remit.service.brains.binding import locate
from remit.service.sessions import subagents
from remit.service.sessions.record_step import leave_everywhere

MAX_KIND_BYTES = 120


def _spawn(hook: Hook) -> None:
    from remit.service.sessions.spawn import spawn  # No other event ranks files.

    given = hook.payload.tool_input
    if (prompt := text_in(given, "prompt")) is None:
        raise Refusal(Code.INVALID_INPUT, "The sub-agent has no prompt.", "")
    kind = _kind(text_in(given, "subagent_type"))
    read_only = kind is not None and is_read_only(kind, locate(hook.app, hook.caller).root)
    request = SpawnRequest(hook.agent, _spawn_id(hook, given), prompt, kind, text_in(given, "description"), read_only)
    addition = spawn(hook.app, hook.caller, request, hook.in_time)
    updated = addition and given | {"prompt": f"{given['prompt']}\n\n{addition}"}
    hook.say([], updated)  # The packet is on the record as given, so it does not wait on the beat.
    hook.say(hook.beat(AgentStep(kind=None if hook.agent.parent else AgentKind.ORCHESTRATOR)), updated)


def _start(hook: Hook) -> None:
    seen = _sighting(hook)
    title = subagents.start(hook.app, hook.caller, seen, hook.in_time)
    hook.say(hook.beat(AgentStep(theme=title or seen.kind)))


def _stop(hook: Hook) -> None:
    seen = replace(_sighting(hook), report=storable(hook.payload.last_assistant_message or ""))
    due = subagents.observe(hook.app, hook.caller, seen)
    leave_everywhere(hook.app, hook.agent)
    _grade(hook, due)


def _return(hook: Hook) -> None:
    """Handle the return of the parent's call: at once for a sub-agent in the background, else with its report."""
    response = hook.payload.tool_response
    if child_id := text_in(response, "agentId"):
        seen = Sighting(hook.agent.child(child_id), spawn_id=_spawn_id(hook, hook.payload.tool_input))
        if response.get("status") == "completed":
            parts = response.get("content") or ()
            seen = replace(seen, report="\n".join(text_in(part, "text") or "" for part in parts))
            leave_everywhere(hook.app, seen.child)
        caller = replace(hook.caller, cwd=text_in(response, "worktreePath") or hook.caller.cwd)
        _grade(hook, subagents.observe(hook.app, caller, seen))
    hook.say(hook.beat(AgentStep()))


def _end_session(hook: Hook) -> None:
    leave_everywhere(hook.app, hook.agent)
    settlement = subagents.end_session(hook.app, hook.agent.session_id)
    for name in settlement.unmatched:
        message = f"Nothing showed which of several packets was that of {name}, so it was not graded."
        next_move = "See `remit delegations`, and `remit debrief` its own."
        drops.record("SubagentStop", Code.AMBIGUOUS_ID, message, next_move)
    _grade(hook, settlement.to_grade)


def _grade(hook: Hook, due: list[SpawnMatch]) -> None:
    for each in due:
        try:
            subagents.grade(hook.app, hook.caller, each)
        except (Refusal, OSError) as error:  # It stops no other.
            drops.record_error("SubagentStop", error)


def _sighting(hook: Hook) -> Sighting:
    payload = hook.payload
    if not payload.agent_id:
        raise Refusal(Code.INVALID_INPUT, "The event names no sub-agent.", "")
    return Sighting(hook.agent, _kind(payload.agent_type), first_prompt(payload))


def _spawn_id(hook: Hook, given: object) -> str:
    return digest(hook.payload.tool_use_id or text_in(given, "description", "prompt") or "")


def _kind(given: str | None) -> str | None:
    return given and clip(mask(storable(given)), MAX_KIND_BYTES)


HANDLERS: dict[str, Callable[[Hook], None]] = {
    "PreToolUse": _spawn,
    "SubagentStart": _start,
    "SubagentStop": _stop,
    "PostToolUse": _return,
    "SessionEnd": _end_session,
}
