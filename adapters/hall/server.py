"""The HTTP server of one open Hall."""

import socket
from collections.abc import Callable

import uvicorn

from remit.adapters.hall.routes import site
from remit.adapters.hall.state import Hall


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
