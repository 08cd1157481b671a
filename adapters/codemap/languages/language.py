"""What a language's module provides, as its `LANGUAGE`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Protocol

from remit.adapters.codemap.languages.files import Files
from remit.adapters.codemap.languages.outline import Outline
from remit.domain.values import Value

if TYPE_CHECKING:
    from tree_sitter import Node


class Linker(Protocol):
    def dependencies(self, path: str, outline: Outline) -> Iterable[str]:
        """The repository's files that this one depends on, repeats allowed."""


class Language(Value, frozen=True):
    outline: Callable[[Node, bytes], Outline]
    linker: Callable[[Files], Linker]
    """Made once for each state of the repository, so it may remember what it looks up."""
    prepare: Callable[[bytes], bytes] = bytes
    """Rewrites what the grammar cannot read, and leaves every line in its place."""
