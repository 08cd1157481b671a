"""One process as the kernel lists it. Linux's own file is read, since importing psutil would double a hook's work."""

import os
import sys
from contextlib import suppress

from remit.domain.values import Value


class Status(Value, frozen=True):
    name: str
    parent: int
    started: float
    """In seconds. On Linux they count from boot, so that setting the clock does not move them."""


def status(pid: int) -> Status | None:
    """Read a process's status, or None if it has ended."""
    return _from_proc(pid) if sys.platform == "linux" else _from_psutil(pid)


def arguments(pid: int) -> list[str]:
    """Read a process's command line, which is empty if it has ended."""
    if sys.platform == "linux":
        with suppress(OSError), open(f"/proc/{pid}/cmdline", "rb") as file:
            return os.fsdecode(file.read()).split("\0")
        return []
    import psutil

    with suppress(psutil.Error):
        return psutil.Process(pid).cmdline()
    return []


def _from_proc(pid: int) -> Status | None:
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            head, _, tail = file.read().rpartition(b") ")
    except OSError:
        return None
    fields = tail.split()  # From the third field of proc_pid_stat(5) on.
    if not fields or fields[0] in (b"Z", b"X"):
        return None
    return Status(os.fsdecode(head.partition(b"(")[2]), int(fields[1]), int(fields[19]) / os.sysconf("SC_CLK_TCK"))


def _from_psutil(pid: int) -> Status | None:
    import psutil

    try:
        found = psutil.Process(pid)
        ended = found.status() == psutil.STATUS_ZOMBIE
        return None if ended else Status(found.name(), found.ppid(), found.create_time())
    except psutil.Error:
        return None
