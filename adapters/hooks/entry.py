"""The process that an agent waits for. It forks a worker, passes on its answer, and exits 0 in time whatever happens.

No timer can interrupt an import, a disk or a lock safely, so the limit is kept by a process that does none of that.
A worker that is late goes on by itself.
"""

from __future__ import annotations

import gc
import os
import select
import time

TYPE_CHECKING = False  # `typing` is left for the worker to import.
if TYPE_CHECKING:
    from typing import NoReturn

WAIT_S = 1.5
"""The rest of the two seconds is for starting Python on a busy machine, and for noting a drop."""
SESSION_END_WAIT_S = 1.1
"""Claude Code gives that event a second and a half."""
COMMIT_S = 0.15
"""The worker counts itself late this much earlier, so that what it records as told still arrives."""
MAX_EVENT_BYTES = 64 * 1024 * 1024

_CHUNK = 1024 * 1024
_GC_THRESHOLD = 100_000


def run(argv: list[str]) -> NoReturn:
    started, name = time.monotonic(), "unknown"
    try:
        if not os.environ.get("REMIT_RUN"):  # An agent that Remit runs is on the record already.
            event, is_whole = _read(0, started + WAIT_S)
            name = _event_name(event)
            if argv[:1] != ["claude"]:
                _drop(name, "invalid_input", "The hook names no known agent program.", "Run `remit install claude`.")
            elif not is_whole:
                code = "too_large" if len(event) > MAX_EVENT_BYTES else "invalid_input"
                _drop(name, code, "The event did not end within 64 MiB and the time allowed.", "")
            else:
                _supervise(event, name, started + (SESSION_END_WAIT_S if name == "SessionEnd" else WAIT_S))
    except BaseException as error:
        _drop(name, "system_error", repr(error), "")
    finally:
        os._exit(0)


def _supervise(event: bytes, name: str, deadline: float) -> None:
    hook_parent, (reader, writer) = os.getppid(), os.pipe()
    if (worker := os.fork()) == 0:
        os.close(reader)
        _work(event, name, writer, hook_parent, deadline)
    os.close(writer)
    said, has_ended = _read(reader, deadline)
    os.close(reader)
    if answers := said.split(b"\n")[:-1]:
        with open(1, "wb", closefd=False) as output:
            output.write(next((line + b"\n" for line in reversed(answers) if line), b""))
    elif has_ended:
        _drop(name, "system_error", "The hook's worker was killed.", "")
    else:
        next_move = "If the index was being built, this passes; `remit ingest` builds it ahead of time."
        _drop(name, "too_slow", "The agent went on with no answer. The work continued in the background.", next_move)
    if has_ended:
        os.waitpid(worker, 0)


def _work(event: bytes, name: str, writer: int, hook_parent: int, deadline: float) -> NoReturn:
    def answer(line: str) -> None:
        """Pass an answer to the waiting process. An empty one says that there is nothing more to tell."""
        try:
            with open(writer, "wb", closefd=False) as pipe:
                pipe.write(f"{line}\n".encode())
        except BrokenPipeError:  # The agent has gone on.
            return

    try:
        # The agent program waits for the hook's streams to close, and may end the hook's process group.
        os.setsid()
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(nowhere, stream)
        gc.set_threshold(_GC_THRESHOLD)  # Collecting while modules load finds nothing.
        from remit.adapters.hooks.handling import handle

        handle("claude", event, hook_parent, answer, lambda: time.monotonic() < deadline - COMMIT_S)
    except BaseException as error:
        from remit.adapters.hooks.drops import record_error

        record_error(name, error)
    finally:
        answer("")
        os._exit(0)


def _read(descriptor: int, deadline: float) -> tuple[bytes, bool]:
    """Read until the deadline, and say whether the stream has ended."""
    data = bytearray()
    while len(data) <= MAX_EVENT_BYTES and select.select([descriptor], [], [], max(0, deadline - time.monotonic()))[0]:
        if not (chunk := os.read(descriptor, _CHUNK)):
            return bytes(data), True
        data += chunk
    return bytes(data), False


def _event_name(event: bytes) -> str:
    """Find the event's name without parsing. A file's content cannot match, since its quotes are escaped."""
    name = event.partition(b'"hook_event_name"')[2][:60].partition(b'"')[2].partition(b'"')[0]
    return name.decode() if name.isalpha() else "unknown"


def _drop(name: str, code: str, message: str, next_move: str) -> None:
    from remit.adapters.hooks.drops import record

    record(name, code, message, next_move)
