"""Reaching the owner's PostgreSQL server, and saying why it cannot be reached without showing its password."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict

from remit.adapters.store.database import busy, unsound
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import MASK

MAX_CONNECT_S = 10
# libpq would otherwise wait for hours on a server that has vanished from the network.
_DEFAULTS = {"application_name": "remit", "keepalives_idle": 20, "keepalives_interval": 5, "tcp_user_timeout": 30_000}


class PostgresServer:
    """Connections to the server. eventsourcing's pool reports a wrong password or a stopped server as a timeout."""

    def __init__(self, url: str, wait_s: float) -> None:
        self._idle: list[psycopg.Connection[Any]] = []
        given = _parameters(url)
        self._password = str(given.get("password") or "")
        timeout = {"connect_timeout": min(int(wait_s) + 1, MAX_CONNECT_S)}
        self._parameters: dict[str, Any] = _DEFAULTS | timeout | given | {"client_encoding": "UTF8"}
        host, port, database = (given.get(name) for name in ("host", "port", "dbname"))
        self.name = f"postgresql://{host or ''}{f':{port}' if port else ''}/{database or ''}"

    @contextmanager
    def connection(self, begin: str | None = None) -> Iterator[psycopg.Connection[Any]]:
        """A connection, in a transaction if `begin` starts one."""
        connection, committing = None, False
        try:
            connection = self._take(begin or "")
            yield connection
            committing = True
            connection.commit()
        except psycopg.Error as error:
            raise self._explained(error, lost=connection is not None and connection.broken, unsure=committing) from None
        finally:
            if connection is not None:
                self._give_back(connection)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _take(self, begin: str) -> psycopg.Connection[Any]:
        """Run `begin` on a kept or a new connection. If a kept one has outlived its server, the next is tried."""
        while True:
            try:
                connection, kept = self._idle.pop(), True
            except IndexError:
                connection, kept = psycopg.connect(autocommit=True, **self._parameters), False
            try:
                connection.execute(begin.encode(), prepare=False)
            except BaseException:
                stale = kept and connection.broken
                self._give_back(connection)
                if not stale:
                    raise
            else:
                return connection

    def _give_back(self, connection: psycopg.Connection[Any]) -> None:
        try:
            connection.rollback()
        except psycopg.Error:
            connection.close()
        else:
            self._idle.append(connection)

    def _explained(self, error: psycopg.Error, *, lost: bool, unsure: bool) -> Refusal:
        cause = " ".join(str(error.diag.message_primary or error).partition("\n")[0].split()).rstrip(".")
        if self._password:
            cause = cause.replace(self._password, MASK)
        if isinstance(error, errors.LockNotAvailable):
            return busy(self.name)
        if isinstance(error, errors.DataCorrupted | errors.IndexCorrupted | errors.IntegrityError):
            return unsound(self.name, cause)
        message = f"The connection to PostgreSQL was lost: {cause}." if lost else f"PostgreSQL cannot be used: {cause}."
        outcome = "The last step was stored whole or not at all: see `remit log show`." if unsure else "Then try again."
        return Refusal(
            Code.STORE_UNAVAILABLE, message, f"Check the server and REMIT_DATABASE_URL. {outcome}", store=self.name
        )


def _parameters(url: str) -> dict[str, Any]:
    """Parse the URL without showing it, as libpq's complaints do, or taking part of a password for a host."""
    try:
        given = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        given = {}
    if not given or any("@" in str(given.get(name, "")) for name in ("host", "port", "dbname")):
        raise Refusal(
            Code.STORE_UNAVAILABLE,
            "REMIT_DATABASE_URL is not a PostgreSQL URL.",
            "Write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode any @, / or % in a part.",
        )
    return given
