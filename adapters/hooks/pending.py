"""The work of hooks that have let their agent go on. Whatever comes later waits for it, so it is seen, and in order.

Each has an empty file in the home, which its worker keeps locked until it ends, however it ends.
"""

import os
import time

from remit.adapters.home import home_path

PATIENCE_S = 5.0
"""How long after such a hook an agent or a person still waits for its work. Its store may be locked for a minute."""
EDIT_PATIENCE_S = 1.0
"""The same for another session's edit, with which this agent may be about to collide."""
_POLL_S = 0.002
_ASIDE = "aside"
_locks: dict[str, int] = {}


def enter(session: str, is_edit: bool) -> str:
    """Announce work of this process. Gives the file to remove when it is done."""
    return _enter(f"{'edit' if is_edit else 'other'}-{_tag(session)}")


def enter_aside() -> str:
    """Announce work that a person's command waits for, and no hook or MCP call."""
    return _enter(_ASIDE)


def leave(file: str) -> None:
    """End announced work while this process goes on."""
    os.unlink(file)
    os.close(_locks.pop(file))


def _enter(kind: str) -> str:
    import fcntl

    os.makedirs(home_path(), mode=0o700, exist_ok=True)
    os.makedirs(folder := _folder(), exist_ok=True)
    name = f"{time.time_ns()}-{os.getpid()}-{kind}"
    _locks[f"{folder}/{name}"] = lock = os.open(f"{folder}/.{name}", os.O_CREAT | os.O_WRONLY, 0o600)
    fcntl.flock(lock, fcntl.LOCK_EX)
    os.rename(f"{folder}/.{name}", f"{folder}/{name}")  # Only now, or it would look abandoned.
    return f"{folder}/{name}"


def listed(session: str | None = None) -> list[str]:
    """The work that is under way, of one session or of all."""
    try:
        names = os.listdir(folder := _folder())
    except OSError:
        return []
    ending = "" if session is None else f"-{_tag(session)}"
    return [f"{folder}/{name}" for name in names if name[0] != "." and name.endswith(ending)]


def of_agents() -> list[str]:
    """The work that an agent's call waits for."""
    return [file for file in listed() if not file.endswith(_ASIDE)]


def edits() -> list[str]:
    return [file for file in listed() if "-edit-" in os.path.basename(file)]


def wait_for(files: list[str], patience_s: float = PATIENCE_S) -> None:
    """Wait until each piece of work is done, or is `patience_s` old."""
    for file in files:
        try:
            with open(file, "rb") as held:
                age = max(0.0, time.time() - os.fstat(held.fileno()).st_mtime)
                if not _is_released(held.fileno(), time.monotonic() + patience_s - age):
                    continue
            os.unlink(file)
        except OSError:  # Its worker has removed it, or the home is read-only here.
            continue
        from remit.adapters.hooks.drops import record

        record("unknown", "system_error", "A hook's worker was killed.", "")


def _is_released(descriptor: int, deadline: float) -> bool:
    import fcntl

    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                return False
            time.sleep(_POLL_S)
        else:
            return True


def _folder() -> str:
    return os.path.join(home_path(), "pending")


def _tag(session: str) -> str:
    """Any id as part of a file's name. Sessions that end alike only wait for each other."""
    return session.encode(errors="replace")[-40:].hex()
