"""Processes on this host."""

from collections.abc import Callable
from typing import Protocol

from remit.domain.processes import Process

Stop = Callable[[], bool]
"""Asked a few times a second. Once it says so, the program is ended with all that it started."""


class Processes(Protocol):
    def identify(self, pid: int) -> Process | None: ...

    def is_above(self, process: Process) -> bool:
        """Whether this process was started by `process`, at any remove."""

    def alive(self, process: Process) -> bool:
        """Whether a process is running on this host. Nothing is known of one on another, so that gives False."""

    def has_ended(self, process: Process) -> bool:
        """Whether a process is known to be gone, which only one of this host can be."""
