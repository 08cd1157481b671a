"""The process that does a hook's work, in its turn, and lets the agent go on as soon as all is said."""

from __future__ import annotations

import os
import time

from remit.adapters.hooks import pending
from remit.adapters.hooks.received import Received

TYPE_CHECKING = False  # `typing` is imported only once the agent has been let go, if it can be.
if TYPE_CHECKING:
    from typing import NoReturn

COMMIT_S = 0.15
"""The worker counts itself late this much before the deadline, so that what it records as told still arrives."""
QUIET_PATIENCE_S = 120.0
"""Nobody waits for a quiet hook's worker, so it keeps its place even behind one that waits for the store's lock."""


class HookWorker:
    def __init__(self, received: Received, writer: int, deadline: float) -> None:
        """Note the work that comes before this. `writer` is the pipe to the process that the agent waits for."""
        self._received, self._deadline = received, deadline
        self._writer: int | None = writer
        self._own: str | None = None
        if received.is_quiet:
            self._earlier = dict.fromkeys(pending.listed(received.session), QUIET_PATIENCE_S)
        else:
            self._earlier = dict.fromkeys(pending.edits(), pending.EDIT_PATIENCE_S)
            self._earlier |= dict.fromkeys(pending.listed(received.session), pending.PATIENCE_S)

    def run(self) -> NoReturn:
        try:
            self._work()
        except BaseException as error:
            from remit.adapters.hooks.drops import record_error

            record_error(self._received.name, error)
        finally:
            try:
                self._answer("")
                if self._own:
                    os.unlink(self._own)
            finally:
                os._exit(0)

    def _work(self) -> None:
        # The agent program waits for the hook's streams to close, and may end the hook's process group.
        os.setsid()
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(nowhere, stream)
        if self._received.is_quiet:
            self._release()
        from remit.adapters.hooks.handling import handle

        for file, patience_s in self._earlier.items():
            pending.wait_for([file], patience_s)
        handle(self._received, self._answer, self._is_in_time, self._release, self._step_aside)

    def _is_in_time(self) -> bool:
        return self._received.is_quiet or time.monotonic() < self._deadline - COMMIT_S

    def _answer(self, line: str) -> None:
        """Pass on an answer. An empty one only shows that the worker was not killed."""
        if self._writer is not None:
            try:
                with open(self._writer, "wb", closefd=False) as pipe:
                    pipe.write(f"{line}\n".encode())
            except BrokenPipeError:  # The agent has gone on.
                return

    def _release(self) -> None:
        """Let the agent go on, with the rest of the work announced. Where it cannot be, the agent waits for it."""
        if self._writer is None:
            return
        try:
            self._own = pending.enter(self._received.session, self._received.may_edit)
        except OSError:
            return
        self._answer("")
        os.close(self._writer)
        self._writer = None

    def _step_aside(self) -> bool:
        """Announce the rest of the work as such that no agent waits for. False if this one was never let go."""
        if self._own is None:
            return False
        earlier, self._own = self._own, pending.enter_aside()
        pending.leave(earlier)
        return True
