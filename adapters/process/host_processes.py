"""Telling whether a process still lives."""

from remit.adapters.process.status import status
from remit.domain.processes import Process

_SAME_START_S = 1.5


class HostProcesses:
    def __init__(self, host: str) -> None:
        self._host = host

    def identify(self, pid: int) -> Process | None:
        found = status(pid)
        return Process(self._host, pid, found.started) if found else None

    def alive(self, process: Process) -> bool:
        found = self.identify(process.pid) if process.host == self._host else None
        return found is not None and abs(found.started - process.started) < _SAME_START_S
