"""Reads fail open: a section of a view that breaks drops out whole, and says so."""

from collections.abc import Callable
from typing import TypeVar

from remit.domain.refusals import Refusal

T = TypeVar("T")


class Sections:
    """Reads the sections of one view, and keeps a sentence for each that had to be left out."""

    def __init__(self) -> None:
        self.dropped: list[str] = []

    def read(self, name: str, gather: Callable[[], T]) -> T | None:
        """Give what `gather` returns, or None if it fails in any way: the rest of the view is still worth having."""
        try:
            return gather()
        except Exception as error:
            cause = error.code if isinstance(error, Refusal) else type(error).__name__
            self.dropped.append(f"Left out, as it could not be read: {name} ({cause}).")
            return None
