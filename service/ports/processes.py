"""Processes on this host."""

from typing import Protocol

from remit.domain.processes import Process


class Processes(Protocol):
    def identify(self, pid: int) -> Process | None: ...

    def alive(self, process: Process) -> bool:
        """False for one that has ended, and for one on another host, of which nothing is known."""
        ...
