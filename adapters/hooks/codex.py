"""Codex's events and answers."""

import json
import os
import re
from contextlib import suppress
from functools import partial

from remit.adapters.hooks.payload import (
    Payload,
    as_a_turn,
    command_in,
    files_in,
    lines_in,
    may_commit,
    overwrites_in,
    storable,
    text_in,
    typed,
)
from remit.adapters.hooks.subscriptions import CODEX
from remit.domain.limits import MAX_TEXT_BYTES
from remit.domain.sessions.hook_events import Answer, HookEvent, Moment, Subagent

_PATCHED = r"(?m)^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)"


def translate(payload: Payload) -> HookEvent | None:
    # With the real service a spawn's `message` is ciphertext, so it is never read.
    at = partial(payload.event, "codex", hides_tasks=True, may_resume=payload.hook_event_name == "PreToolUse")
    match payload.hook_event_name:
        case "SessionStart":
            return at(Moment.SESSION_START)
        case "UserPromptSubmit":
            return at(Moment.STEP, prompt=None if payload.agent_id else typed(payload.prompt))
        case "PreToolUse" if payload.tool_name in CODEX.spawn_tools:
            name = text_in(payload.tool_input, "task_name")
            call_id = f"{payload.agent_id or payload.session_id}/{name}"
            return at(Moment.SPAWN, subagent=Subagent(call_id=call_id, description=name))
        case "PreToolUse" if payload.tool_name == "Bash":
            return at(Moment.STEP, command=command_in(payload), may_commit=may_commit(payload))
        case "PreToolUse" | "PostToolUse":
            is_edit = payload.tool_name in CODEX.edit_tools and not payload.tool_target_is_remote
            paths = re.findall(_PATCHED, text_in(payload.tool_input, "command") or "") if is_edit else []
            lines = (
                lines_in(payload, "by_codex") if payload.hook_event_name == "PostToolUse" else overwrites_in(payload)
            )
            return at(Moment.STEP, files=files_in(payload.cwd, map(str.strip, paths)), lines=lines if paths else None)
        case "SubagentStart":
            return at(Moment.CHILD_START, subagent=_child(payload, None))
        case "SubagentStop":
            return at(Moment.CHILD_STOP, subagent=_child(payload, storable(payload.last_assistant_message or "")))
        case "Stop":
            return at(Moment.TURN_END, hears=not payload.stop_hook_active)
        case "SessionEnd":
            return at(Moment.SESSION_END)
    return None


def render(payload: Payload, answer: Answer) -> object:
    """It never changes an input, for which Codex would need a decision on the permission."""
    if payload.hook_event_name == "Stop":
        return {"decision": "block", "reason": as_a_turn(answer)}
    return {"hookSpecificOutput": {"hookEventName": payload.hook_event_name, "additionalContext": answer.text}}


def _child(payload: Payload, report: str | None) -> Subagent:
    call_id = _call_id(payload.agent_transcript_path or payload.transcript_path or "")
    return Subagent(payload.agent_id, call_id, payload.agent_type and storable(payload.agent_type), report=report)


def _call_id(rollout: str) -> str | None:
    """The first line of a sub-agent's rollout names its parent, and has a path that ends in its task's name."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        if os.path.isfile(rollout):
            with open(rollout, "rb") as lines:
                meta = json.loads(lines.readline(MAX_TEXT_BYTES))["payload"]
            return storable(f"{meta['parent_thread_id']}/{os.path.basename(meta['agent_path'])}")
    return None
