"""Identifies this host's processes, and tells whether one still lives."""

import os

from remit.adapters.process.status import agent_status, status_of
from remit.domain.processes import Process

_SAME_START_S = 1.5


class HostProcesses:
    def __init__(self, host: str) -> None:
        self._host = host

    def identify(self, pid: int) -> Process | None:
        found = status_of(pid)
        return Process(self._host, pid, found.started) if found else None

    def is_above(self, process: Process) -> bool:
        pid = os.getppid()
        while pid > 1 and pid != process.pid and (found := status_of(pid)):
            pid = found.parent
        return pid == process.pid and self.alive(process)

    def alive(self, process: Process) -> bool:
        found = self.identify(process.pid) if process.host == self._host else None
        return found is not None and abs(found.started - process.started) < _SAME_START_S

    def has_ended(self, process: Process) -> bool:
        return process.host == self._host and not self.alive(process)


def agent_process(host: str, pid: int) -> Process | None:
    found = agent_status(pid)
    return Process(host, found.pid, found.started) if found else None
