"""Reading JSON with comments and trailing commas, as settings files and `tsconfig.json` have them."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

MAX_DEPTH = 100

_TRIVIA = re.compile(r"(?:[ \t\r\n]++|//[^\r\n]*+|/\*.*?\*/|(?!))*+", re.DOTALL)
_SCALARS = json.JSONDecoder()
_CLOSERS = {"{": "}", "[": "]"}


@dataclass(slots=True)
class Node:
    """A value with its place in the text, so that it can be edited there."""

    start: int
    end: int = 0
    value: Any = None
    children: "dict[str | int, Node]" = field(default_factory=dict)
    lead: int = 0
    """Where it starts with its key."""
    opener: int = 0
    """The comma or bracket before it."""
    comma: int | None = None


def parse(text: str) -> Node:
    """Parse a whole document, or raise `ValueError` with the line and column of its first fault."""
    root = _value(text, _skip(text, 0), 0)
    if (end := _skip(text, root.end)) < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return root


def _skip(text: str, position: int) -> int:
    found = _TRIVIA.match(text, position)
    return found.end() if found else position


def _value(text: str, start: int, depth: int) -> Node:
    closer = _CLOSERS.get(text[start : start + 1])
    if closer is None:
        value, end = _SCALARS.raw_decode(text, start)
        return Node(start, end, value)
    if depth > MAX_DEPTH:
        raise json.JSONDecodeError("Nested too deeply", text, start)
    node, position, opener = Node(start), _skip(text, start + 1), start
    while not text.startswith(closer, position):
        name, value_start = _key(text, position) if closer == "}" else (len(node.children), position)
        child = node.children[name] = _value(text, value_start, depth + 1)
        child.lead, child.opener, position = position, opener, _skip(text, child.end)
        if text.startswith(",", position):
            opener = child.comma = position
            position = _skip(text, position + 1)
        elif not text.startswith(closer, position):
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, position)
    values = {name: child.value for name, child in node.children.items()}
    node.end, node.value = position + 1, values if closer == "}" else list(values.values())
    return node


def _key(text: str, position: int) -> tuple[str | int, int]:
    """Read a member's name, and find where its value starts."""
    if not text.startswith('"', position):
        raise json.JSONDecodeError("Expecting a name in double quotes", text, position)
    name, end = _SCALARS.raw_decode(text, position)
    if not text.startswith(":", colon := _skip(text, end)):
        raise json.JSONDecodeError("Expecting ':'", text, colon)
    return name, _skip(text, colon + 1)
