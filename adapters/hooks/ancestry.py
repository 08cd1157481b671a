"""Finding the agent program among the processes above a hook."""

from remit.adapters.process_status import status
from remit.domain.processes import Process

_LAUNCHERS = frozenset({"sh", "ash", "bash", "dash", "fish", "ksh", "zsh", "busybox", "timeout", "uv", "uvx"})


def agent_process(host: str, pid: int) -> Process | None:
    """The nearest from `pid` up that is no shell or launcher. An orphan's parent is init, which is no agent."""
    while pid > 1 and (found := status(pid)):
        if found.name not in _LAUNCHERS:
            return Process(host, pid, found.started)
        pid = found.parent
    return None
