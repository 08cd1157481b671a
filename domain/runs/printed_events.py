"""The JSON that agent programs print, as far as Remit reads it."""

import json
from collections.abc import Iterator
from typing import TypeVar

import msgspec

from remit.domain.values import Value

Form = TypeVar("Form")


class ClaudeBlock(Value, frozen=True):
    """A part of a message: words, a call to a tool, or its result."""

    type: str = ""
    text: str = ""
    name: str = ""
    input: object = None
    content: object = None
    is_error: bool | None = None


class _ClaudeMessage(Value, frozen=True):
    content: tuple[ClaudeBlock, ...] = ()


class ClaudeEvent(Value, frozen=True):
    type: str = ""
    subtype: str = ""
    is_error: bool = False
    result: str | None = None
    errors: tuple[str, ...] = ()
    total_cost_usd: object = None
    num_turns: object = None
    api_error_status: object = None
    error: object = None
    message: object = None
    content: object = None
    parent_tool_use_id: object = None
    """Set on a sub-agent's."""

    @property
    def blocks(self) -> tuple[ClaudeBlock, ...]:
        """Read apart, so that an odd message does not lose the result beside it."""
        try:
            return msgspec.convert(self.message, _ClaudeMessage).content
        except msgspec.ValidationError:
            return ()


class _CodexChange(Value, frozen=True):
    path: str = ""


class CodexItem(Value, frozen=True):
    type: str = ""
    text: str = ""
    message: str = ""
    status: str = ""
    command: str = ""
    aggregated_output: str = ""
    tool: str = ""
    changes: tuple[_CodexChange, ...] = ()


class CodexEvent(Value, frozen=True):
    type: str = ""
    message: str = ""
    item: CodexItem = CodexItem()
    error: CodexItem = CodexItem()


def events_in(text: str, form: type[Form]) -> Iterator[Form]:
    """Decode each line that can be."""
    return (found for line in text.split("\n") if (found := decoded(line, form)) is not None)


def claudes_events(text: str, form: type[Form]) -> list[Form]:
    """Decode one object, or with `--verbose` a list of them, or with `stream-json` one on each line."""
    if whole := decoded(text, form):
        return [whole]
    return decoded(text, list[form]) or list(events_in(text, form))  # type: ignore[valid-type]


def last_object(text: str, form: type[Form]) -> Form | None:
    """Decode one indented object, after whatever the program's extensions printed."""
    return decoded(text, form) or decoded("{" + text.rpartition("\n{")[2], form)


def decoded(text: str, form: type[Form]) -> Form | None:
    """Decode JSON as leniently as Python and JavaScript write it, so that one odd value does not lose a paid answer."""
    try:
        return msgspec.convert(json.loads(text), form)
    except (ValueError, msgspec.ValidationError, RecursionError):
        return None
