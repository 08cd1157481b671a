"""What runs while a Hall is open: its HTTP server, and the sweep."""

import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn

from remit.adapters.failures import refusing
from remit.adapters.hall.acts.candidates import land_in_turn
from remit.adapters.hall.jobs import notice_of
from remit.adapters.hall.routes import site
from remit.adapters.hall.state import Hall
from remit.domain.refusals import Refusal
from remit.scheduler.loop import repeating
from remit.scheduler.tick import tick
from remit.service.owner.landing import queue_again
from remit.service.owner.landing_recovery import recover_landings


class HallServer(uvicorn.Server):
    """Serves the Hall's routes. It keeps no access log, which would hold the sign-in link."""

    def __init__(self, hall: Hall, on_open: Callable[[], object]) -> None:
        config = uvicorn.Config(
            site(hall),
            log_level="error",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=2,
        )
        super().__init__(config)
        self._jobs, self._on_open = hall.jobs, on_open

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        """Start, and only then show the link: before that, Ctrl-C would not close it in good order."""
        await super().startup(sockets)
        self._on_open()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._jobs.close()  # First, since a request may be waiting for a landing's gate.
        await super().shutdown(sockets)


@contextmanager
def sweep_in_background(hall: Hall) -> Iterator[None]:
    """Repeat the sweep while the Hall is open. Landings are finished first, so that no page shows one half done."""
    with refusing():
        hall.sweep_failures = [notice_of(refusal) for refusal in _recover(hall)]
    with repeating(lambda: recover_and_sweep(hall)):
        yield


def recover_and_sweep(hall: Hall) -> None:
    try:
        with refusing():
            refusals = _recover(hall)
            refusals += (Refusal(each.code, each.message, each.next_move) for each in tick(hall.app).failures)
    except Refusal as refusal:
        refusals = [refusal]
    hall.sweep_failures = [notice_of(refusal) for refusal in refusals]


def _recover(hall: Hall) -> list[Refusal]:
    resumed = queue_again(hall.app)
    try:
        return recover_landings(hall.app)
    finally:  # Only now, or recovery would wait for their gates.
        land_in_turn(hall, resumed)
