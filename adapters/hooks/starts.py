"""Telling a session's start from its copy, where more than one installation of Remit takes it.

Any other event can be handled twice, since the log shows what has been recorded and told. North is in no event.
"""

import fcntl
import time
from pathlib import Path

from remit.adapters.hooks.received import Received
from remit.domain.sessions.agents import digest

CURSOR_COPY_S = 10.0
"""Other programs run an event's hooks side by side. Cursor may run them in turn, and starts a session only once."""
_KEPT = 64


def is_copy(received: Received, home: Path) -> bool:
    """Whether another hook has taken this start since the event was sent. If none has, this one takes it."""
    name = digest(f"{received.program} {received.session!r}")
    sent = received.at - (CURSOR_COPY_S if received.program == "cursor" else 0)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(home / "session-starts", "a+", encoding="ascii", errors="replace") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        lines = file.readlines()
        if any(_line(name, sent) < line <= _line(name, time.time()) for line in lines):
            return True
        file.truncate(0)
        file.writelines([*lines[-_KEPT:], _line(name, time.time())])
    return False


def _line(name: str, at: float) -> str:
    """One session's lines sort by their time."""
    return f"{name} {at:020.6f}\n"
