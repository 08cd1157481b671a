"""Blanking a secret in an event's free text, and in nothing that a decision or a signature rests on."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from remit.domain.events import Event
from remit.domain.log.secret import Secret

BLANK = "[erased]"

ECHOES = frozenset({"honest_gaps", "why"})
"""Fields that quote single words of their event's task."""
FREE_TEXT = ECHOES | {
    *("cause", "description", "deviations", "doubts", "evidence", "expected", "findings", "friction", "gist"),
    *("message", "next_move", "non_claims", "note", "output", "output_tail", "prompt_markdown", "reason", "remark"),
    *("repo", "report", "snippet", "task", "text", "theme", "title", "tool", "what"),
}
"""The names of the fields that hold prose. Any other is left as it is: ids, digests, paths, names and commands."""


def without(secret: Secret, event: Event) -> Event:
    """`event` with the secret blanked. It equals `event` if none of its free text held it."""

    def blank(field: str, text: str) -> str:
        for start, stop in reversed(secret.spans(text, is_tail=field.endswith("_tail"))):
            text = text[:start] + BLANK + text[stop:]
        return text

    blanked: Event = _rewritten(event, "", blank)
    words = {word for field, text in texts(blanked) if field in ECHOES for word in secret.words_in(text)}
    if blanked == event or not words:
        return blanked
    echo = re.compile(rf"(?<![^\W_])(?:{'|'.join(words)})(?![^\W_])", re.IGNORECASE)
    quoting = ECHOES | {"prompt_markdown"}
    silenced: Event = _rewritten(blanked, "", lambda field, text: echo.sub(BLANK, text) if field in quoting else text)
    return silenced


def texts(value: object, field: str = "") -> Iterator[tuple[str, str]]:
    """Every string in a record, with the name of its field."""
    if isinstance(value, str):
        yield field, value
    elif isinstance(value, Struct):
        for name in value.__struct_fields__:
            yield from texts(getattr(value, name), name)
    elif isinstance(value, tuple | list | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from texts(item, field)


def _rewritten(value: Any, field: str, change: Callable[[str, str], str]) -> Any:
    """An enum is a subclass of `str`, and may share its field's name with prose, so only a plain one changes."""
    if type(value) is str:
        return change(field, value) if field in FREE_TEXT else value
    if isinstance(value, Struct) and field != "stamp":
        names = value.__struct_fields__
        return replace(value, **{name: _rewritten(getattr(value, name), name, change) for name in names})
    if isinstance(value, tuple | list):
        return type(value)(_rewritten(item, field, change) for item in value)
    return value
