"""Reading a syntax tree without visiting most of it.

Tree-sitter's queries are not used: compiling one takes longer than parsing a small repository, and running it
visits every node. Declarations sit near the root, and whatever else matters is found by its text and then looked up.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice, zip_longest
from typing import TYPE_CHECKING, TypeVar

from remit.domain.ranking.tree import Definition

if TYPE_CHECKING:  # Resolving imports from remembered outlines needs no parser.
    import tree_sitter

    Node = tree_sitter.Node

T = TypeVar("T")

MAX_NAME_BYTES = 500
"""Anything longer is not a name or a module that a person wrote."""
MAX_SEGMENTS = 12
"""Of a dotted name."""
MAX_LOOKUPS = 5_000
"""For one pattern in one file. A lookup costs the depth of the tree, which only the file's size limits."""


def text(node: Node | None) -> str:
    if node is None or node.end_byte - node.start_byte > MAX_NAME_BYTES:
        return ""
    return (node.text or b"").decode(errors="replace")


def field(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def unquoted(node: Node | None) -> str:
    return text(node)[1:-1]


def unique(items: Iterable[T | None]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(filter(None, items)))


def define(name: str, kind: str, node: Node, owner: str = "") -> Definition:
    last_row, last_column = node.end_point
    line = node.start_point[0] + 1
    return Definition(name, kind, line, max(line, last_row + bool(last_column)), owner)


def type_name(node: Node | None) -> str:
    """The name at the heart of a type: `Cart` for `&'a mut shop::Cart<T>` or `(c *Cart[T])`."""
    names = re.findall(r"\w+", re.split(r"[<\[]", text(node))[0])
    return names[-1] if names else ""


def walk(root: Node, containers: Collection[str]) -> Iterator[Node]:
    """In source order, the nodes reached through `containers` and through whatever failed to parse."""
    stack = root.named_children[::-1]
    while stack:
        node = stack.pop()
        yield node
        if node.type in containers or node.is_error:
            stack += node.named_children[::-1]


def definitions(nodes: Iterable[Node], kinds: Mapping[str, str], owner: str = "") -> tuple[Definition, ...]:
    known = (node for node in nodes if node.type in kinds)
    return tuple(define(name, kinds[node.type], node, owner) for node in known if (name := field(node, "name")))


def without_overloads(found: Sequence[tuple[Definition, bool]]) -> list[Definition]:
    """Drop each definition that is marked as an overload's signature, if the next has the same name."""
    pairs = zip_longest(found, (each.name for each, _ in found[1:]))
    return [each for (each, is_signature), following in pairs if not (is_signature and following == each.name)]


def spotted(root: Node, source: bytes, pattern: re.Pattern[bytes]) -> Iterator[Node]:
    """The smallest named node around each match. A match in a comment or string gives that comment or string."""
    for match in islice(pattern.finditer(source), MAX_LOOKUPS):
        if node := root.named_descendant_for_byte_range(*match.span()):
            yield node


_MEMBER = re.compile(rb"\w+")


def members(source: bytes, owner: str) -> tuple[str, ...]:
    """Each `name` in `owner.name`."""
    needle, found, at = owner.encode() + b".", [], 0
    while (at := source.find(needle, at) + 1) > 0:
        before = source[at - 2 : at - 1] if at > 1 else b""
        if not (before.isalnum() or before == b"_") and (member := _MEMBER.match(source, at + len(needle) - 1)):
            found.append(member[0].decode())
    return unique(found)


def outside_comments(pattern: bytes, strings: bytes) -> re.Pattern[bytes]:
    """Make a pattern for `mentions` that skips C's comments and strings, and the other kinds that `strings` matches."""
    skipped = rb"""//.*+|/\*[\s\S]*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.|(?!))*+"?|'(?:\\.|[^'\\])'"""
    return re.compile(b"|".join((strings, skipped, pattern)))


def mentions(source: bytes, pattern: re.Pattern[bytes]) -> list[str]:
    """What the pattern's one group captures, in order of spelling. Its other branches swallow what is not code."""
    return sorted(name.decode() for name in set(pattern.findall(source)) if 0 < len(name) <= MAX_NAME_BYTES)
