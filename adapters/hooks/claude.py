"""Claude Code's events and answers."""

import os
from functools import partial

from remit.adapters.hooks.payload import (
    Payload,
    command_in,
    files_in,
    lines_in,
    may_commit,
    overwrites_in,
    storable,
    text_in,
    typed,
    with_packet,
)
from remit.adapters.hooks.subscriptions import CLAUDE
from remit.domain.sessions.hook_events import Answer, HookEvent, Moment, ShellDiff, Subagent


def translate(payload: Payload) -> HookEvent | None:
    at = partial(payload.event, "claude")
    match payload.hook_event_name:
        case "SessionStart":
            return at(Moment.SESSION_START, continues=payload.source in ("fork", "resume"))
        case "UserPromptSubmit":
            return at(Moment.STEP, prompt=typed(payload.prompt))
        case "PreToolUse" if payload.tool_name in CLAUDE.spawn_tools:
            return at(Moment.SPAWN, subagent=_asked(payload))
        case "PostToolUse" if payload.tool_name in CLAUDE.spawn_tools:
            return at(Moment.SPAWN_RETURN, subagent=_returned(payload))
        case "PreToolUse" if payload.tool_name == "Bash":
            return at(Moment.STEP, command=command_in(payload), may_commit=may_commit(payload))
        case "PostToolUse" if payload.tool_name == "Bash":
            diff = _shell_diff(payload)
            lines = lines_in(payload, "by_claudes_shell") if diff and not diff.is_mixed else None
            return at(Moment.STEP, diff=diff, lines=lines)
        case "PostToolUse" if payload.tool_name == "SubagentHandback":  # It comes after its sub-agent's stop.
            return None
        case "PreToolUse" | "PostToolUse" | "PostToolUseFailure":
            return _edit(payload) if payload.tool_name in CLAUDE.edit_tools else at(Moment.STEP)
        case "SubagentStart":
            return at(Moment.CHILD_START, subagent=_child(payload, None))
        case "SubagentStop":
            report = storable(payload.last_assistant_message or "")
            return at(Moment.CHILD_STOP, subagent=_child(payload, report))
        case "Stop" | "StopFailure":
            return at(Moment.TURN_END, running=_running(payload), hears=not payload.stop_hook_active)
        case "Notification" if payload.notification_type == "idle_prompt":
            return at(Moment.IDLE, running=_running(payload))
        case "SessionEnd":
            return at(Moment.SESSION_END)
    return None


def render(payload: Payload, answer: Answer) -> object:
    fields = {"additionalContext": answer.text, "updatedInput": with_packet(payload, answer)}
    given = {name: value for name, value in fields.items() if value}
    return {"hookSpecificOutput": {"hookEventName": payload.hook_event_name, **given}}


def _edit(payload: Payload) -> HookEvent:
    files = files_in(payload.cwd, [text_in(payload.tool_input, "file_path", "notebook_path")])
    lines = lines_in(payload, "by_claude") if payload.hook_event_name == "PostToolUse" else overwrites_in(payload)
    return payload.event("claude", Moment.STEP, files=files, lines=lines)


def _asked(payload: Payload) -> Subagent:
    from remit.adapters.hooks.claude_files import is_read_only

    given = payload.tool_input
    kind, description, prompt = (text_in(given, name) for name in ("subagent_type", "description", "prompt"))
    read_only = kind is not None and is_read_only(kind, payload.cwd, CLAUDE.edit_tools)
    return Subagent(None, _call_id(payload), kind, description, prompt, read_only)


def _child(payload: Payload, report: str | None) -> Subagent:
    from remit.adapters.hooks.claude_files import spawning_call

    kind = payload.agent_type and storable(payload.agent_type)
    return Subagent(payload.agent_id, spawning_call(payload), kind, report=report)


def _returned(payload: Payload) -> Subagent:
    response, report = payload.tool_response, None
    if text_in(response, "status") == "completed":
        report = "\n".join(text_in(part, "text") or "" for part in response.get("content") or ())
    worktree = text_in(response, "worktreePath")
    return Subagent(text_in(response, "agentId"), _call_id(payload), report=report, worktree=worktree)


def _shell_diff(payload: Payload) -> ShellDiff | None:
    """Read a `bashEditDiff`. It has the flag `shared` if commands overlapped, and none for git or an editing tool."""
    diff = payload.tool_response.get("bashEditDiff") if isinstance(payload.tool_response, dict) else None
    if not isinstance(diff, dict) or not isinstance(changed := diff.get("changedFiles"), list):
        return None
    from remit.adapters.git.sandbox_files import is_sandbox_file

    listed = files_in(payload.cwd, (path for path in changed if isinstance(path, str)), through_links=False)
    command, words = command_in(payload)(), text_in(payload.tool_input, "command") or ""
    named = frozenset(file for file in command.written if os.path.basename(file) in words)  # A glob names none.
    files = tuple(file for file in listed if file in named or not is_sandbox_file("/", os.fsencode(file)))
    seconds = payload.duration_ms / 1000 if isinstance(payload.duration_ms, int | float) else 0
    return ShellDiff(files, named, seconds, command.brings_files or any(value is True for value in diff.values()))


def _call_id(payload: Payload) -> str | None:
    return payload.tool_use_id or text_in(payload.tool_input, "description", "prompt")


def _running(payload: Payload) -> frozenset[str] | None:
    tasks = payload.background_tasks
    return frozenset(text_in(task, "id") or "" for task in tasks) if isinstance(tasks, list) else None
