"""What the ranker may ask about one state of a repository's files."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Protocol

from remit.domain.values import Value

MAX_REGIONS = 64
"""A file is cut into at most this many regions, about one for each definition, so that a set of them is one integer."""


class Field(StrEnum):
    """Where a term occurs. A key of the index is one of these marks followed by the term."""

    BODY = ""
    DEFINITION = "+"
    """A word of a definition's name."""
    DEFINES = "="
    """A definition's whole name."""
    FOLDER = "/"
    FILE_NAME = "."
    """A word of the file's name."""
    STEM = "@"
    """The file's whole name, up to its first dot."""
    SUBJECT = "~"
    IMPORT = ">"
    """A word of an import, resolved or not."""


class Postings(Value, frozen=True):
    """The files that hold one key, by number."""

    counts: dict[int, int]
    regions: dict[int, int]
    """Bit n is set if region n of the file holds the key."""


class Definition(Value, frozen=True, array_like=True):
    name: str
    kind: str
    line: int
    end_line: int
    owner: str = ""
    """The type that it belongs to, where that is named beside it and not defined around it."""


class Function(Value, frozen=True, array_like=True):
    """A function or method that no other holds, and what the ranker knows of its text."""

    name: str
    scope: str
    """The names of what it is defined in, joined by dots."""
    line: int
    end_line: int
    start: int
    stop: int
    """With `start`, its stretch of the file's `Wording.sequence`, from the comment above it on."""
    name_marks: str
    owner_marks: str
    spellings: str
    """The mark of each distinct word of its code, without comments."""
    calls: str
    """The names that it calls, separated by spaces."""

    @property
    def owner(self) -> str:
        return self.scope.rpartition(".")[2]

    @property
    def qualified_name(self) -> str:
        return f"{self.scope}.{self.name}" if self.scope else self.name


class Wording(Value, frozen=True, array_like=True):
    """How a file puts its words, as marks. It is read only for candidates, so it needs no inverting."""

    sequence: str = ""
    """Every term, in order."""
    spellings: str = ""
    """Each distinct word, exactly as it is written."""
    names: str = ""
    """The terms of each definition's name, with a space between definitions."""


class Tree(Protocol):
    """One state of the files, each known by a number. Numbers depend on the cache, so no result may use their order."""

    @property
    def fingerprint(self) -> str: ...

    @property
    def paths(self) -> Sequence[str]:
        """Each file's path, by number. A number that is out of use has the empty path."""

    @property
    def numbers(self) -> Mapping[str, int]: ...

    @property
    def kinds(self) -> Sequence[int]: ...

    @property
    def lengths(self) -> Sequence[int]:
        """How many terms each file's body has."""

    def frequencies(self, keys: Iterable[str]) -> dict[str, int]:
        """How many files hold each key. One that none holds is left out."""

    def postings(self, key: str) -> Postings: ...

    def definitions(self, file: int) -> Sequence[Definition]: ...

    def functions(self, file: int) -> Sequence[Function]:
        """In the order of their lines."""

    def wording(self, file: int) -> Wording: ...

    def imports(self, file: int) -> Sequence[int]: ...

    def importers(self, file: int) -> Sequence[int]: ...

    def is_parsed(self, file: int) -> bool:
        """Whether its language is one whose imports can be followed."""
