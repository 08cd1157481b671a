"""Finding the agent program among the processes above a hook."""

from remit.adapters.process.status import arguments, status
from remit.domain.processes import Process

_SHELLS = frozenset({"sh", "ash", "bash", "dash", "fish", "ksh", "zsh", "busybox"})
_LAUNCHERS = frozenset({"timeout", "uv", "uvx"})


def agent_process(host: str, pid: int) -> Process | None:
    """The nearest from `pid` up that does more than launch. An orphan's parent is init, which is no agent."""
    while pid > 1 and (found := status(pid)):
        if not _only_launches(found.name, pid):
            return Process(host, pid, found.started)
        pid = found.parent
    return None


def _only_launches(name: str, pid: int) -> bool:
    """A shell does when it was given a command with `-c`. One that runs a script may be the agent itself."""
    if name not in _SHELLS:
        return name in _LAUNCHERS
    return any(word.startswith("-") and word[1:].isalpha() and "c" in word for word in arguments(pid))
