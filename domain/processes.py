"""A process on a host."""

from remit.domain.values import Value


class Process(Value, frozen=True):
    host: str
    pid: int
    started: float
    """Tells it from a later process that was given the same pid."""
