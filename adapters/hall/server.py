"""The HTTP server of one open Hall."""

import socket

import uvicorn

from remit.adapters.hall.hall import Hall
from remit.adapters.hall.routes import site


class Server(uvicorn.Server):
    """It keeps no access log, which would hold the sign-in link."""

    def __init__(self, hall: Hall) -> None:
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
        self._desk = hall.desk

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._desk.close()  # First, since a request may be waiting for a landing's gate.
        await super().shutdown(sockets)
