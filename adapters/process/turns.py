"""Lets runs go side by side, tells one whether it overlapped another, and lets it go again alone."""

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

_POLL_S = 0.1


@contextmanager
def turn(folder: Path, stop: Callable[[], bool], *, alone: bool = False) -> Iterator[Callable[[], bool]]:
    """Wait for a turn, or until `stop`. It gives a function that says whether another run has shared the time so far.

    The kernel frees the locks of a process that dies.
    """
    latest, own = folder / "latest", os.urandom(8)
    with (folder / "running").open("ab") as running:
        with (folder / "entry").open("ab") as entry:  # Held while waiting to be alone, so that nobody slips in.
            _wait_for(entry, fcntl.LOCK_EX, stop)
            joined = not _take(running, fcntl.LOCK_EX)
            _wait_for(running, fcntl.LOCK_EX if alone else fcntl.LOCK_SH, stop)
            latest.write_bytes(own)
        yield lambda: not alone and (joined or latest.read_bytes() != own)


def _wait_for(file: BinaryIO, how: int, stop: Callable[[], bool]) -> None:
    while not _take(file, how) and not stop():
        time.sleep(_POLL_S)


def _take(file: BinaryIO, how: int) -> bool:
    try:
        fcntl.flock(file, how | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
