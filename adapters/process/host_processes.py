"""Telling whether a process still lives, and finding the agent program among those above this one."""

from remit.adapters.process.status import arguments, status
from remit.domain.processes import Process

_SAME_START_S = 1.5
_SHELLS = frozenset({"sh", "ash", "bash", "dash", "fish", "ksh", "zsh", "busybox"})
_LAUNCHERS = frozenset({"timeout", "uv", "uvx"})


class HostProcesses:
    def __init__(self, host: str) -> None:
        self._host = host

    def identify(self, pid: int) -> Process | None:
        found = status(pid)
        return Process(self._host, pid, found.started) if found else None

    def alive(self, process: Process) -> bool:
        found = self.identify(process.pid) if process.host == self._host else None
        return found is not None and abs(found.started - process.started) < _SAME_START_S


def agent_process(host: str, pid: int) -> Process | None:
    """Find the nearest process from `pid` up that is no launcher. An orphan's parent is init, which is no agent."""
    while pid > 1 and (found := status(pid)):
        if not _only_launches(found.name, pid):
            return Process(host, pid, found.started)
        pid = found.parent
    return None


def _only_launches(name: str, pid: int) -> bool:
    """Whether it is a launcher, or a shell that was given `-c`. One that runs a script may be the agent itself."""
    if name not in _SHELLS:
        return name in _LAUNCHERS
    return any(word.startswith("-") and word[1:].isalpha() and "c" in word for word in arguments(pid))
