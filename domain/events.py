"""The base of every fact in the log."""

from typing import ClassVar

from remit.domain.instants import Instant
from remit.domain.values import Value


class Event(Value, frozen=True, kw_only=True):
    """One fact. It holds all that its decision used, so that replay needs no repository, clock or network."""

    topic: ClassVar[str]
    """The stable name under which it is stored, as `family.what_happened`."""
    at: Instant

    @property
    def stream(self) -> str:
        """The aggregate that it belongs to."""
        raise TypeError(f"{type(self).__name__} names no stream")
