"""Reading a process's status, and finding the agent program among those above this one.

A hook does that while its agent waits, so this imports next to nothing.
"""

import os
import sys

_SHELLS = frozenset({"sh", "ash", "bash", "dash", "fish", "ksh", "zsh", "busybox"})
_LAUNCHERS = frozenset({"timeout", "uv", "uvx"})


class ProcessStatus:
    def __init__(self, pid: int, name: str, parent: int, started: float) -> None:
        self.pid, self.name, self.parent = pid, name, parent
        self.started = started
        """In seconds. On Linux they count from boot, so that setting the clock does not move them."""


def agent_status(pid: int) -> ProcessStatus | None:
    """Find the nearest process from `pid` up that is no launcher. An orphan's parent is init, which is no agent."""
    while pid > 1 and (found := status_of(pid)):
        if not _only_launches(found.name, pid):
            return found
        pid = found.parent
    return None


def _only_launches(name: str, pid: int) -> bool:
    """Whether it is a launcher, or a shell that was given `-c`. One that runs a script may be the agent itself."""
    if name not in _SHELLS:
        return name in _LAUNCHERS
    return any(word.startswith("-") and word[1:].isalpha() and "c" in word for word in _arguments(pid))


def status_of(pid: int) -> ProcessStatus | None:
    """Read a process's status, unless it has ended. On Linux, importing psutil for it would double a hook's work."""
    return _from_proc(pid) if sys.platform == "linux" else _from_psutil(pid)


def _arguments(pid: int) -> list[str]:
    """Read a process's command line, which is empty if it has ended."""
    if sys.platform == "linux":
        try:
            with open(f"/proc/{pid}/cmdline", "rb") as file:
                return os.fsdecode(file.read()).split("\0")
        except OSError:
            return []
    import psutil

    try:
        return psutil.Process(pid).cmdline()
    except psutil.Error:
        return []


def _from_proc(pid: int) -> ProcessStatus | None:
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            head, _, tail = file.read().rpartition(b") ")
    except OSError:
        return None
    fields = tail.split()  # From the third field of proc_pid_stat(5) on.
    if not fields or fields[0] in (b"Z", b"X"):
        return None
    return ProcessStatus(
        pid, os.fsdecode(head.partition(b"(")[2]), int(fields[1]), int(fields[19]) / os.sysconf("SC_CLK_TCK")
    )


def _from_psutil(pid: int) -> ProcessStatus | None:
    import psutil

    try:
        found = psutil.Process(pid)
        ended = found.status() == psutil.STATUS_ZOMBIE
        return None if ended else ProcessStatus(pid, found.name(), found.ppid(), found.create_time())
    except psutil.Error:
        return None
