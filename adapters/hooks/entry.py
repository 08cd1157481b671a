"""The process that an agent waits for. It forks a worker, passes on its answer, and exits 0 in time whatever happens.

No timer can interrupt an import, a disk or a lock safely, so the limit is kept by a process that does none of that.
A worker that is late goes on by itself, and so does, at once, one that has nothing more to say.
"""

from __future__ import annotations

import os
import select
import time

from remit.adapters.hooks.received import Received
from remit.adapters.hooks.subscriptions import SUBSCRIPTIONS
from remit.adapters.hooks.worker import HookWorker

TYPE_CHECKING = False  # `typing` is left for the worker to import.
if TYPE_CHECKING:
    from typing import NoReturn

WAIT_S = 1.5
"""The rest of the two seconds is for starting Python on a busy machine, and for noting a drop."""
MAX_EVENT_BYTES = 64 * 1024 * 1024

_CHUNK = 1024 * 1024


def run(argv: list[str]) -> NoReturn:
    deadline, name = time.monotonic() + WAIT_S, "unknown"
    try:
        if not _is_in_a_run() and (received := _receive("".join(argv[:1]), deadline)):
            name = received.name
            _supervise(received, deadline)
    except BaseException as error:
        _drop(name, "system_error", repr(error), "")
    finally:
        os._exit(0)


def _is_in_a_run() -> bool:
    """An agent that Remit runs is on the record already. One that only chooses a peer has no `REMIT_RUN`."""
    given = os.environ
    return bool(given.get("REMIT_RUN") or (given.get("REMIT_AGENT") and given.get("REMIT_BUDGET_USD")))


def _receive(program: str, deadline: float) -> Received | None:
    sent, is_whole = _read(0, deadline)
    if program not in SUBSCRIPTIONS:
        _drop("unknown", "invalid_input", "The hook names no known agent program.", "Run `remit install`.")
    elif not is_whole:
        code = "too_large" if len(sent) > MAX_EVENT_BYTES else "invalid_input"
        _drop("unknown", code, "The event did not end within 64 MiB and the time allowed.", "")
    else:
        try:
            return Received(program, sent, os.getppid())
        except (ValueError, RecursionError) as error:
            _drop("unknown", "invalid_input", f"The hook's input is no event: {error}.", "")
    return None


def _supervise(received: Received, deadline: float) -> None:
    reader, writer = os.pipe()
    worker = HookWorker(received, writer, deadline)
    if os.fork() == 0:
        os.close(reader)
        worker.run()
    os.close(writer)
    said, has_ended = _read(reader, deadline)
    os.close(reader)
    if answers := said.split(b"\n")[:-1]:
        with open(1, "wb", closefd=False) as output:
            output.write(next((line + b"\n" for line in reversed(answers) if line), b""))
    elif has_ended:
        _drop(received.name, "system_error", "A hook's worker was killed.", "")
    else:
        message = "The agent went on with no answer. The work continued in the background."
        next_move = "If the index was being built, this passes; `remit ingest` builds it ahead of time."
        _drop(received.name, "too_slow", message, next_move)


def _read(descriptor: int, deadline: float) -> tuple[bytes, bool]:
    """Read until the deadline, and say whether the stream has ended."""
    data = bytearray()
    while len(data) <= MAX_EVENT_BYTES and select.select([descriptor], [], [], max(0, deadline - time.monotonic()))[0]:
        if not (chunk := os.read(descriptor, _CHUNK)):
            return bytes(data), True
        data += chunk
    return bytes(data), False


def _drop(name: str, code: str, message: str, next_move: str) -> None:
    from remit.adapters.hooks.drops import record

    record(name, code, message, next_move)
