"""What hooks had to drop, for `remit doctor`.

It is a plain file and needs no more of Remit than the path of the home, since the store or the installation may be
the thing that is broken.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

from remit.adapters.home import home_path

MAX_FILE_BYTES = 256 * 1024
MAX_MESSAGE_CHARACTERS = 300
MAX_NAME_CHARACTERS = 60
_OLDER = ".1"


class Drop(NamedTuple):
    at: float
    event: str
    code: str
    message: str
    next_move: str


def record(event: str, code: str, message: str, next_move: str) -> None:
    name = event if event.isalpha() and len(event) <= MAX_NAME_CHARACTERS else "unknown"
    line = json.dumps(Drop(time.time(), name, code, message[:MAX_MESSAGE_CHARACTERS], next_move))
    for file in _files():
        with suppress(OSError):
            os.makedirs(os.path.dirname(file), mode=0o700, exist_ok=True)
            with open(file, "a", encoding="ascii", opener=_open_own) as drops:
                drops.write(f"\n{line}")  # The break comes first, so a line that a full disk cut short spoils no other.
                if drops.tell() > MAX_FILE_BYTES:
                    os.replace(file, file + _OLDER)
            return


def record_error(event: str, error: BaseException) -> None:
    """Record a refusal in its own words, and a bug by its type alone, since its text may quote a secret."""
    if hasattr(error, "next_move"):
        record(event, getattr(error, "code", ""), str(error), error.next_move)
    elif isinstance(error, OSError | ImportError):
        record(event, "system_error", f"{type(error).__name__}: {error}", "Mend what it names.")
    else:
        record(event, "system_error", f"The hook failed with {type(error).__name__}.", "Report it as a bug in Remit.")


def read() -> list[Drop]:
    """Read the recorded drops, oldest first."""
    return sorted(drop for file in _files() for name in (file + _OLDER, file) for drop in _drops_in(name))


def _drops_in(file: str) -> Iterator[Drop]:
    with suppress(OSError), open(file, "rb", opener=_open_own) as lines:
        for line in lines:
            with suppress(ValueError, TypeError):
                at, *words = json.loads(line)
                yield Drop(float(at), *map(str, words))


def _files() -> tuple[str, str]:
    """The file in the home, and a temporary one for when that cannot be written."""
    home = home_path()
    spare = f"remit-dropped-{os.getuid()}-{sha256(os.fsencode(home)).hexdigest()[:12]}.jsonl"
    return os.path.join(home, "dropped.jsonl"), os.path.join(os.environ.get("TMPDIR") or "/tmp", spare)


def _open_own(file: str, flags: int) -> int:
    """Open a file only if it is this user's. Anyone can put a link, a pipe or a file among the temporary ones."""
    descriptor = os.open(file, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)
    if os.fstat(descriptor).st_uid != os.getuid():
        os.close(descriptor)
        raise PermissionError(file)
    return descriptor
