"""Gemini CLI's events and answers."""

import json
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
    with_packet,
)
from remit.adapters.hooks.subscriptions import GEMINI
from remit.domain.sessions.hook_events import Answer, Authors, HookEvent, Moment, Subagent

_READ_ONLY_KINDS = ("codebase_investigator", "cli_help")


def translate(payload: Payload) -> HookEvent | None:
    at = partial(payload.event, "gemini", authors=Authors.PARENT_WAITS)
    match payload.hook_event_name:
        case "SessionStart":
            return at(Moment.SESSION_START)
        case "BeforeAgent":  # Under `-p`, what hooks said as the session started comes before the prompt.
            prompt = re.sub(r"(?s)\A<hook_context>.*?</hook_context>\s*", "", payload.prompt or "")
            return at(Moment.STEP, prompt=typed(prompt))
        case "BeforeTool" if payload.tool_name in GEMINI.spawn_tools:
            return at(Moment.SPAWN, subagent=_asked(payload), hears=False)
        case "AfterTool" if payload.tool_name in GEMINI.spawn_tools:
            return at(Moment.SPAWN_RETURN, subagent=_returned(payload))
        case "BeforeTool" if payload.tool_name == "run_shell_command":
            return at(Moment.STEP, command=command_in(payload), may_commit=may_commit(payload), hears=False)
        case "AfterTool" if payload.tool_name == "run_shell_command":
            return at(Moment.STEP, command=command_in(payload))
        case "BeforeTool" | "AfterTool":
            files = files_in(payload.cwd, [_edited(payload.tool_name, payload.tool_input)])
            lines = lines_in(payload, "by_gemini") if payload.hook_event_name == "AfterTool" else overwrites_in(payload)
            return at(Moment.STEP, files=files, lines=lines if files else None)
        case "AfterAgent":
            return at(Moment.TURN_END, hears=not payload.stop_hook_active)
        case "SessionEnd":
            return at(Moment.SESSION_END)
    return None


def render(payload: Payload, answer: Answer) -> object:
    if payload.hook_event_name == "AfterAgent":
        return {"decision": "deny", "reason": as_a_turn(answer)}
    said = {"tool_input": with_packet(payload, answer)} if answer.packet else {"additionalContext": answer.text}
    return {"hookSpecificOutput": {"hookEventName": payload.hook_event_name, **said}}


def _asked(payload: Payload) -> Subagent:
    """No call has an id, so its time and its words stand in for one."""
    kind, prompt = text_in(payload.tool_input, "agent_name"), text_in(payload.tool_input, "prompt")
    call_id = f"{payload.timestamp} {kind} {prompt}"
    return Subagent(call_id=call_id, kind=kind, prompt=prompt, read_only=kind in _READ_ONLY_KINDS)


def _returned(payload: Payload) -> Subagent:
    """The result is text, or JSON whose fields hold it. Of the sub-agent's steps, only the last few are listed."""
    response = payload.tool_response if isinstance(payload.tool_response, dict) else {}
    content, paths = response.get("llmContent"), []
    report = text_in(content[0], "text") if content and isinstance(content, list) else text_in(response, "llmContent")
    report = (report or "").split("\nResult:\n", 1)[-1]
    with suppress(ValueError, AttributeError):
        report = storable("\n".join(value for value in json.loads(report).values() if isinstance(value, str)))
    with suppress(ValueError, LookupError, TypeError):
        for step in response["returnDisplay"]["recentActivity"]:
            if text_in(step, "status") == "completed" and (given := text_in(step, "args")):
                paths.append(_edited(text_in(step, "content"), json.loads(given)))
    return Subagent(prompt=text_in(payload.tool_input, "prompt"), report=report, files=files_in(payload.cwd, paths))


def _edited(tool: str | None, given: object) -> str | None:
    return text_in(given, "file_path") if tool in GEMINI.edit_tools else None
