"""Ends a process with all that it started, even if Remit itself is killed first."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import psutil

MARKS = "REMIT_TREES"
"""Names each tree that a process belongs to. It is inherited, so it finds one that left its parent and its session."""
_WARDEN = "warden"
GRACE_S = 1.0


def marked(environment: dict[str, str], mark: str) -> dict[str, str]:
    return environment | {MARKS: f"{os.environ.get(MARKS, '')} {mark}".strip()}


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
        env=os.environ | {MARKS: _WARDEN},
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
    processes = {found.pid: found for found in psutil.process_iter()}
    members: set[int] = set()
    children: dict[int, list[int]] = {}
    for pid, found in processes.items():
        with suppress(psutil.Error, OSError):
            marks = found.environ().get(MARKS, "").split()
            if marks != [_WARDEN]:
                children.setdefault(found.ppid(), []).append(pid)
            if mark in marks or os.getpgid(pid) == group:
                members.add(pid)
    unvisited = list(members)
    while unvisited:
        new = set(children.get(unvisited.pop(), ())) - members
        members |= new
        unvisited += new
    return [processes[pid] for pid in members if _lives(processes[pid])]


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
    end_tree(sys.argv[1])
