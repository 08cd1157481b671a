"""Tells whether a process still lives, and finds the agent program among those above this one."""

import os
import sys
from contextlib import suppress

from remit.domain.processes import Process
from remit.domain.values import Value

_SAME_START_S = 1.5
_SHELLS = frozenset({"sh", "ash", "bash", "dash", "fish", "ksh", "zsh", "busybox"})
_LAUNCHERS = frozenset({"timeout", "uv", "uvx"})


class _Status(Value, frozen=True):
    name: str
    parent: int
    started: float
    """In seconds. On Linux they count from boot, so that setting the clock does not move them."""


class HostProcesses:
    def __init__(self, host: str) -> None:
        self._host = host

    def identify(self, pid: int) -> Process | None:
        found = _status(pid)
        return Process(self._host, pid, found.started) if found else None

    def is_above(self, process: Process) -> bool:
        pid = os.getppid()
        while pid > 1 and pid != process.pid and (found := _status(pid)):
            pid = found.parent
        return pid == process.pid and self.alive(process)

    def alive(self, process: Process) -> bool:
        found = self.identify(process.pid) if process.host == self._host else None
        return found is not None and abs(found.started - process.started) < _SAME_START_S


def agent_process(host: str, pid: int) -> Process | None:
    """Find the nearest process from `pid` up that is no launcher. An orphan's parent is init, which is no agent."""
    while pid > 1 and (found := _status(pid)):
        if not _only_launches(found.name, pid):
            return Process(host, pid, found.started)
        pid = found.parent
    return None


def _only_launches(name: str, pid: int) -> bool:
    """Whether it is a launcher, or a shell that was given `-c`. One that runs a script may be the agent itself."""
    if name not in _SHELLS:
        return name in _LAUNCHERS
    return any(word.startswith("-") and word[1:].isalpha() and "c" in word for word in _arguments(pid))


def _status(pid: int) -> _Status | None:
    """Read a process's status, unless it has ended. On Linux, importing psutil for it would double a hook's work."""
    return _from_proc(pid) if sys.platform == "linux" else _from_psutil(pid)


def _arguments(pid: int) -> list[str]:
    """Read a process's command line, which is empty if it has ended."""
    if sys.platform == "linux":
        with suppress(OSError), open(f"/proc/{pid}/cmdline", "rb") as file:
            return os.fsdecode(file.read()).split("\0")
        return []
    import psutil

    with suppress(psutil.Error):
        return psutil.Process(pid).cmdline()
    return []


def _from_proc(pid: int) -> _Status | None:
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            head, _, tail = file.read().rpartition(b") ")
    except OSError:
        return None
    fields = tail.split()  # From the third field of proc_pid_stat(5) on.
    if not fields or fields[0] in (b"Z", b"X"):
        return None
    return _Status(os.fsdecode(head.partition(b"(")[2]), int(fields[1]), int(fields[19]) / os.sysconf("SC_CLK_TCK"))


def _from_psutil(pid: int) -> _Status | None:
    import psutil

    try:
        found = psutil.Process(pid)
        ended = found.status() == psutil.STATUS_ZOMBIE
        return None if ended else _Status(found.name(), found.ppid(), found.create_time())
    except psutil.Error:
        return None
