"""Telling a session's start from its copy, where more than one installation of Remit takes it.

Any other event can be handled twice, since the log shows what has been recorded and told. North is in no event.
"""

import fcntl
import os
import sys

from remit.adapters.hooks.received import Received
from remit.domain.sessions.agents import digest

COPY_S = 10.0
"""How long after one installation another may take the same start, as when a program runs its hooks in turn."""
_KEPT = 64


def is_copy(received: Received, home: str) -> bool:
    """Whether another hook has taken this start. If none has, this one takes it.

    Only Cursor runs one command twice for an event. To any other program, a later call of it is another start.
    """
    start = digest(f"{received.program} {received.session!r} {received.fields.get('source')!r}")
    command = digest(ascii(sys.argv))
    os.makedirs(home, mode=0o700, exist_ok=True)
    with open(f"{home}/session-starts", "a+", encoding="ascii", errors="replace") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        lines, now = file.readlines(), received.arrived + received.age_s()
        for line in lines:
            is_own = line.endswith(f" {command}\n") and received.program != "cursor"
            if _key(start, received.arrived - (0 if is_own else COPY_S)) < line < _key(start, now + 1):
                return True
        file.truncate(0)
        file.writelines([*lines[-_KEPT:], f"{_key(start, now)} {command}\n"])
    return False


def _key(start: str, at: float) -> str:
    """One start's lines sort by their time."""
    return f"{start} {at:020.6f}"
