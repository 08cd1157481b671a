"""A hook event as Claude Code sends it."""

import json
from typing import Any

import msgspec

from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value

SPAWN_TOOLS = ("Agent", "Task")
EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")


class Payload(Value, frozen=True):
    """The fields that Remit reads. Those of type `Any` are each tool's own."""

    hook_event_name: str
    session_id: str
    cwd: str
    agent_id: str | None = None
    agent_type: str | None = None
    transcript_path: str | None = None
    agent_transcript_path: str | None = None
    tool_name: str | None = None
    tool_use_id: str | None = None
    tool_input: Any = None
    tool_response: Any = None
    last_assistant_message: str | None = None
    background_tasks: Any = None
    notification_type: str | None = None


def parse(event: bytes) -> Payload:
    """Read an event. `json`, unlike msgspec, takes a BOM and the half surrogates of a string that JavaScript cut."""
    try:
        return msgspec.convert(json.loads(event), Payload)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise Refusal(Code.INVALID_INPUT, f"The hook's input is no event: {error}.", "") from None


def text_in(document: object, *names: str) -> str | None:
    """The first of the named fields that holds text."""
    values = (document.get(name) for name in names) if isinstance(document, dict) else ()
    return next((storable(value) for value in values if isinstance(value, str) and value), None)


def storable(text: str) -> str:
    return text.encode(errors="replace").decode()
