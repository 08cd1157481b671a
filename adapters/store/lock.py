"""A fair queue in front of SQLite's write lock, under which one writer can starve for seconds."""

import fcntl
import os
import threading


def acquire(path: str, wait_s: float) -> int | None:
    """A descriptor that holds the lock until it is closed or its process dies; None if `wait_s` ran out."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        if not (wait_s and _wait(descriptor, wait_s)):
            os.close(descriptor)
            return None
    return descriptor


def _wait(descriptor: int, wait_s: float) -> bool:
    """Wait for the lock in a thread, since `flock` has no timeout, and polling would lose its place in the queue.

    The thread locks a duplicate and closes it. If the caller has given up by then, that frees the lock at once.
    """
    duplicate = os.dup(descriptor)

    def block() -> None:
        fcntl.flock(duplicate, fcntl.LOCK_EX)
        os.close(duplicate)

    waiter = threading.Thread(target=block, daemon=True)
    waiter.start()
    waiter.join(wait_s)
    return not waiter.is_alive()
