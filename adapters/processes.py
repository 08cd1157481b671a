"""Telling whether a process still lives."""

import psutil

from remit.domain.processes import Process

# The kernel gives a start as ticks since boot. The boot time that psutil adds to it moves when the clock is set.
_SAME_START_S = 1.5


class HostProcesses:
    def __init__(self, host: str) -> None:
        self._host = host

    def identify(self, pid: int) -> Process | None:
        try:
            found = psutil.Process(pid)
            if found.status() == psutil.STATUS_ZOMBIE:
                return None
            return Process(self._host, pid, found.create_time() - (psutil.boot_time() if psutil.LINUX else 0))
        except psutil.Error:
            return None

    def alive(self, process: Process) -> bool:
        found = self.identify(process.pid) if process.host == self._host else None
        return found is not None and abs(found.started - process.started) < _SAME_START_S
