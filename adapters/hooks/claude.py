"""Claude Code's events. All but those of sub-agents are handled here, and a step imports nothing more."""

import os
from collections.abc import Callable
from contextlib import closing

from remit.adapters.bootstrap import LOCK_WAIT_S, Remit
from remit.adapters.hooks.hook import Hook
from remit.adapters.hooks.payload import EDIT_TOOLS, SPAWN_TOOLS, Payload, parse, storable, text_in
from remit.adapters.process.host_processes import agent_process
from remit.domain.callers import caller_in
from remit.domain.sessions.agents import AgentStep, top_level
from remit.service.brains.binding import locate
from remit.service.home import is_paused
from remit.service.sessions.record_step import InTime, end_turn, give_notices, record_command, record_step

STEP_WAIT_S = 1.0
"""For the lock. A beat that waited longer would be stale, whereas a spawn or a stop is worth the usual wait."""
MAX_TAIL = 20_000
"""A hook catches a projection up by this many events at most, and never rebuilds one."""

_STEPS = ("UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure")
_TURN_ENDS = ("Stop", "StopFailure")


def handle(event: bytes, hook_parent: int, answer: Callable[[str], None], in_time: InTime) -> None:
    payload = parse(event)
    if (handler := _handler(payload)) is None:
        return
    with closing(Remit(wait_s=STEP_WAIT_S if handler is _step else LOCK_WAIT_S, max_tail=MAX_TAIL)) as app:
        with app.log.read() as view:
            if is_paused(view):
                return
        name = caller_in(os.environ, payload.cwd).agent
        agent = top_level("claude", payload.session_id, name, agent_process(app.host, hook_parent))
        handler(Hook(app, payload, agent.child(payload.agent_id) if payload.agent_id else agent, answer, in_time))


def _handler(payload: Payload) -> Callable[[Hook], None] | None:
    event = payload.hook_event_name
    if event in _STEPS and payload.tool_name not in SPAWN_TOOLS:
        return _step
    if event in _TURN_ENDS or payload.notification_type == "idle_prompt":  # An interrupted turn sends no stop.
        return _end_turn
    if event == "SessionStart":
        return _start_session
    from remit.adapters.hooks.subagents import HANDLERS

    return HANDLERS.get(event)


def _start_session(hook: Hook) -> None:
    """Give the agent north, and build a missing index. It also comes mid-turn, after compaction, so `busy` stays."""
    from remit.domain.orientation.north import north_text
    from remit.service.queries.north import north

    app, step = hook.app, AgentStep(busy=None)
    record_step(app, hook.caller, hook.agent, step, None)
    oriented = north_text(north(app, hook.caller))
    hook.say([oriented, *hook.beat(step)])
    checkout = locate(app, hook.caller)
    if not app.codemap.is_warm(checkout):  # So that the first sub-agent's packet comes in time.
        app.codemap.ingest(checkout, app.changes.snapshot(checkout))


def _step(hook: Hook) -> None:
    payload = hook.payload
    if hook.agent.parent and payload.tool_name == "Bash" and payload.hook_event_name == "PreToolUse":
        from remit.adapters.hooks.shell import read_command

        command = (text_in(payload.tool_input, "command") or "").replace("\0", "")
        record_command(hook.app, hook.caller, hook.agent, read_command(command, payload.cwd))
    typed = text_in(payload.tool_input, "file_path", "notebook_path") if payload.tool_name in EDIT_TOOLS else None
    file = typed and storable(os.path.realpath(os.path.join(payload.cwd, typed)))
    news, new_branch = record_step(hook.app, hook.caller, hook.agent, AgentStep(file), hook.in_time)
    hook.say(news)
    if new_branch:
        from remit.service.sessions.branches import open_branch_mission

        open_branch_mission(hook.app, hook.agent, new_branch)


def _end_turn(hook: Hook) -> None:
    tasks = hook.payload.background_tasks
    running = {hook.agent.child(text_in(task, "id") or "").name for task in tasks} if isinstance(tasks, list) else None
    end_turn(hook.app, hook.agent, running)
    if hook.payload.hook_event_name in _TURN_ENDS:
        hook.beat(AgentStep(busy=False), listens=False)
    if hook.payload.hook_event_name == "Stop":  # After a sub-agent in the background, it is often the only event.
        hook.say(give_notices(hook.app, hook.caller, hook.agent, hook.in_time))
