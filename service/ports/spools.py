"""The spool in the home, to which agents append reports."""

from collections.abc import Iterator
from typing import Protocol

from remit.domain.limits import MAX_TEXT_BYTES
from remit.domain.sweep.events import Bookmark
from remit.domain.values import Value

MAX_LINE_BYTES = 6 * MAX_TEXT_BYTES + 4096
"""JSON may spell one byte of a report as six."""


class Line(Value, frozen=True):
    number: int
    data: bytes
    """Cut short at `MAX_LINE_BYTES`."""
    ended: bool
    """False for a last line with no line break, which may still be being written."""
    end: int
    """The offset after it."""


class Spool(Protocol):
    def after(self, bookmark: Bookmark) -> Iterator[Line]:
        """The lines that follow; all of them, if the file is no longer the one that was marked."""

    def bookmark(self, last: Line) -> Bookmark: ...
