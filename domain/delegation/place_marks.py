"""Telling whether a change fell in a place, wherever the lines around it have moved.

A place is marked by a digest of its lines as the packet saw them. It is unchanged if the file still has those lines.
"""

import re
from collections.abc import Sequence
from hashlib import sha256
from zlib import crc32

from remit.domain.ranking.survey import Place
from remit.domain.values import Value

Lines = Sequence[str]

_DECORATOR = r"@[\w.]+(?:\((?:.*[(){\[,])?)?(?:\s+#.*)?|#\[.*"
"""A line that opens one, or an attribute of Rust. A field with its own decorator on the same line does not match."""


class PlaceMark(Value, frozen=True):
    opening: int
    """A checksum of the first line, by which the place is found."""
    length: int
    digest: str
    copies: int
    """How many times the file had these very lines."""


def lines_of(text: str) -> list[str]:
    """Split a file as its outline and git's diffs count its lines, whichever line ends it was saved with."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n").split("\n")


def digest_of(lines: Lines) -> str:
    return sha256("\n".join(lines).encode()).hexdigest()[:16]


def mark(place: Place, lines: Lines | None) -> PlaceMark | None:
    """Mark a place in its file. None if that could not be read, or is no longer the one that was ranked."""
    if lines is None or not 1 <= place.line <= place.end_line <= len(lines):
        return None
    start, length = place.line - 1, place.end_line - place.line + 1
    opening, digest = crc32(lines[start].encode()), digest_of(_block(lines, start, length))
    return PlaceMark(opening, length, digest, copies_in(lines, PlaceMark(opening, length, digest, 0)))


def copies_in(lines: Lines, marked: PlaceMark) -> int:
    starts = (start for start, line in enumerate(lines) if crc32(line.encode()) == marked.opening)
    return sum(digest_of(_block(lines, start, marked.length)) == marked.digest for start in starts)


def was_changed(marked: PlaceMark, after: Lines, *, was_there: bool) -> bool | None:
    """Whether an agent changed a place. None if that cannot be told.

    Lines that were gone before the agent began are not its doing, and of identical twins nobody knows which changed.
    """
    copies = copies_in(after, marked)
    if copies >= marked.copies:
        return False
    return True if copies == 0 and was_there else None


def _block(lines: Lines, start: int, length: int) -> Lines:
    """A place's lines with its decorators, and any that follow and are indented under it: those were added to it."""
    end, depth = start + length, _indent(lines[start])
    for number in range(end, len(lines)):
        if lines[number].strip():
            if _indent(lines[number]) <= depth:
                break
            end = number + 1
    return lines[_first_decorator(lines, start) : end]


def _first_decorator(lines: Lines, start: int) -> int:
    """Go up from a definition to the first of its decorators, each of which may take several lines."""
    first, depth = start, _indent(lines[start])
    for number in reversed(range(start)):
        text, indent = lines[number].strip(), _indent(lines[number])
        if indent == depth and re.fullmatch(_DECORATOR, text):
            first = number
        elif not text or (indent <= depth and not text.startswith((")", "])", "})"))):
            break
    return first


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
