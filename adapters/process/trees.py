"""Ends a process with all that it started, even if Remit itself is killed first."""

import os
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

import psutil

MARKS = "REMIT_TREES"
"""Names each tree that a process belongs to. It is inherited, so it finds one that left its parent and its session."""
_WARDEN = "warden"
_RLIMIT_LOCKS = 10
"""Linux no longer enforces this limit, but every child inherits it, even one that clears its environment."""
GRACE_S = 1.0


def marked(environment: dict[str, str], mark: str) -> dict[str, str]:
    marks = f"{os.environ.get(MARKS, '')} {environment.get(MARKS, '')} {mark}".split()
    return environment | {MARKS: " ".join(dict.fromkeys(marks))}


def is_within(mark: str) -> bool:
    """Whether this process descends from one whose environment was given this mark."""
    return mark in os.environ.get(MARKS, "").split()


def limit_marker(mark: str) -> Callable[[], None] | None:
    """A call for a new child to make before its program starts, which writes the mark into its resource limits."""
    if sys.platform != "linux" or resource.getrlimit(_RLIMIT_LOCKS)[1] != resource.RLIM_INFINITY:
        return None
    return partial(resource.setrlimit, _RLIMIT_LOCKS, (_as_limit(mark), resource.RLIM_INFINITY))


def end_tree(mark: str, group: int | None = None) -> None:
    """End every process of a tree: SIGTERM first, so that an agent can still say what it spent, and then SIGKILL."""
    members = _members(mark, group)
    _send(members, signal.SIGTERM)
    for _ in range(int(GRACE_S / 0.02)):
        if not (members := [member for member in members if _lives(member)]):
            break
        time.sleep(0.02)
    else:
        _send(members, signal.SIGKILL)
    for _ in range(100):
        if not (members := _members(mark, group)):
            return
        _send(members, signal.SIGKILL)
        time.sleep(0.01)


@contextmanager
def if_killed(module: str, arguments: Sequence[str]) -> Iterator[None]:
    """Run a module of Remit's if this process dies inside the block. A waiting shell sees its pipe close."""
    script = 'read -r _ || exec "$@"'
    with subprocess.Popen(
        ["/bin/sh", "-c", script, "sh", sys.executable, "-P", "-m", module, *arguments],
        cwd="/",
        env=os.environ | {MARKS: _WARDEN, "REMIT_DATABASE_URL": "", "PGPASSWORD": ""},  # It opens no log.
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as warden:
        try:
            yield
        finally:
            warden.kill()


def _members(mark: str, group: int | None) -> list[psutil.Process]:
    processes = {found.pid: found for found in psutil.process_iter() if _may_be_in_a_tree(found.pid)}
    members: set[int] = set()
    children: dict[int, list[int]] = {}
    for pid, found in processes.items():
        if (marks := _marks_of(found)) == [_WARDEN]:
            continue
        with suppress(psutil.Error, OSError):
            children.setdefault(found.ppid(), []).append(pid)
            if mark in marks or os.getpgid(pid) == group or _has_limit(pid, mark):
                members.add(pid)
    unvisited = list(members)
    while unvisited:
        new = set(children.get(unvisited.pop(), ())) - members
        members |= new
        unvisited += new
    return [processes[pid] for pid in members if _lives(processes[pid])]


def _may_be_in_a_tree(pid: int) -> bool:
    """A tree starts in a new session, so the kernel's threads and our own session need not be read."""
    try:
        return os.getsid(pid) not in (0, os.getsid(0))
    except OSError:
        return True


def _marks_of(process: psutil.Process) -> list[str]:
    try:
        return process.environ().get(MARKS, "").split()
    except (psutil.Error, OSError):  # Some, such as ssh-agent, forbid reading their environment.
        return []


def _has_limit(pid: int, mark: str) -> bool:
    return sys.platform == "linux" and resource.prlimit(pid, _RLIMIT_LOCKS)[0] == _as_limit(mark)


def _as_limit(mark: str) -> int:
    return int(mark, 16) >> 2 | 1 << 62


def _lives(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _send(members: Sequence[psutil.Process], number: int) -> None:
    for member in members:
        with suppress(psutil.Error):
            member.send_signal(number)


if __name__ == "__main__":
    for file in sys.argv[2:]:
        with suppress(OSError):
            os.unlink(file)
    end_tree(sys.argv[1])
