"""A process on a host."""

from remit.domain.values import Value


class Process(Value, frozen=True):
    host: str
    pid: int
    started: float
    """Tells it from a later process that was given the same pid."""


class Exited(Value, frozen=True):
    """How a program ended, and what it printed."""

    status: int | None
    """None if it was ended from outside."""
    timed_out: bool
    stdout: str
    tail: str
    """The end of all that it printed, masked."""
    errors: str
    """The same of standard error alone."""
    started: bool = True

    def described(self, limit_s: float) -> str:
        if self.timed_out:
            return f"did not end within {limit_s:g} s."
        return "was stopped." if self.status is None else f"exited with status {self.status}."
