"""Cursor's events and answers, as its documentation gives them."""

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
from remit.adapters.hooks.subscriptions import CURSOR
from remit.domain.sessions.hook_events import Answer, Authors, HookEvent, Moment, Subagent


def translate(payload: Payload) -> HookEvent | None:
    at = partial(payload.event, "cursor", authors=Authors.UNNAMED)
    match payload.hook_event_name:
        case "sessionStart":
            return at(Moment.SESSION_START)
        case "beforeSubmitPrompt":
            return at(Moment.STEP, prompt=typed(payload.prompt))
        case "preToolUse" if payload.tool_name in CURSOR.spawn_tools:
            return at(Moment.SPAWN, subagent=_asked(payload), hears=False)
        case "postToolUse" if payload.tool_name in CURSOR.spawn_tools:
            return at(Moment.SPAWN_RETURN)
        case "preToolUse" if payload.tool_name == "Shell":
            return at(Moment.STEP, command=command_in(payload), may_commit=may_commit(payload), hears=False)
        case "postToolUse" if payload.tool_name == "Shell":
            return at(Moment.STEP, command=command_in(payload))
        case "preToolUse" | "postToolUse":
            path = text_in(payload.tool_input, "file_path", "path") if payload.tool_name in CURSOR.edit_tools else None
            return at(Moment.STEP, files=files_in(payload.cwd, [path]), lines=overwrites_in(payload))
        case "afterFileEdit":
            return at(
                Moment.STEP, files=files_in(payload.cwd, [payload.file_path]), lines=lines_in(payload, "by_cursor")
            )
        case "subagentStop":
            task, files = storable(payload.task or ""), files_in(payload.cwd, payload.modified_files or ())
            return at(
                Moment.CHILD_STOP, subagent=Subagent(prompt=task, report=storable(payload.summary or ""), files=files)
            )
        case "stop":  # A turn that the user cut short is not begun again.
            hears = payload.status == "completed" and not payload.loop_count
            return at(Moment.TURN_END, running=frozenset(), hears=hears)
        case "sessionEnd":
            return at(Moment.SESSION_END)
    return None


def render(payload: Payload, answer: Answer) -> object:
    if payload.hook_event_name == "stop":
        return {"followup_message": as_a_turn(answer)}
    return {"updated_input": with_packet(payload, answer)} if answer.packet else {"additional_context": answer.text}


def _asked(payload: Payload) -> Subagent:
    kind, description, prompt = (
        text_in(payload.tool_input, name) for name in ("subagent_type", "description", "prompt")
    )
    return Subagent(None, payload.tool_use_id or prompt, kind, description, prompt, read_only=kind == "explore")
