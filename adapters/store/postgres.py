"""The log on the owner's own PostgreSQL server."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import psycopg

from remit.adapters.store.database import PAYLOAD, Session, unsound
from remit.adapters.store.server import PostgresServer
from remit.domain.log.events import FORMAT, require_known_format
from remit.domain.refusals import Code, Refusal

# The columns have eventsourcing's names. Keys compare as bytes, as they do in SQLite and in Python.
_SCHEMA = {
    "remit_events": "CREATE TABLE IF NOT EXISTS remit_events (notification_id bigint PRIMARY KEY,"
    ' originator_id text COLLATE "C" NOT NULL, originator_version bigint NOT NULL, topic text COLLATE "C" NOT NULL,'
    " state bytea NOT NULL, hash text NOT NULL, digest text, UNIQUE (originator_id, originator_version))",
    "remit_events_by_topic": "CREATE INDEX IF NOT EXISTS remit_events_by_topic"
    " ON remit_events (topic, notification_id)",
    "remit_rows": 'CREATE TABLE IF NOT EXISTS remit_rows (name text COLLATE "C" NOT NULL,'
    ' key text COLLATE "C" NOT NULL, ordering text COLLATE "C" NOT NULL, body bytea NOT NULL, PRIMARY KEY (name, key))',
    "remit_rows_in_order": "CREATE INDEX IF NOT EXISTS remit_rows_in_order ON remit_rows (name, ordering, key)",
    "remit_tracking": "CREATE TABLE IF NOT EXISTS remit_tracking (projection text PRIMARY KEY,"
    " version integer NOT NULL, position bigint NOT NULL)",
    "remit_format": "CREATE TABLE IF NOT EXISTS remit_format (format integer PRIMARY KEY)",
}
WRITE_LOCK = int.from_bytes(b"remit")
MAX_IDLE_WRITER_S = 30
"""The server then takes the lock back, so a host that sleeps or leaves the network cannot stop the others."""
# Every query walks an index in order. With no statistics, as after an import, the planner would sort the rest of the
# log for each page of it.
_PLANS = "SET LOCAL enable_bitmapscan = off"
_BEGIN_READING = f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {_PLANS}"


class _Session:
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection

    def execute(self, statement: str, parameters: Sequence[Any] = (), /) -> Any:
        return self._connection.cursor(binary=True).execute(_in_dialect(statement), parameters)

    def executemany(self, statement: str, rows: Iterable[Sequence[Any]], /) -> None:
        self._connection.cursor().executemany(_in_dialect(statement), rows)


@cache
def _in_dialect(statement: str) -> bytes:
    return statement.replace("?", "%s").replace("rowid", "notification_id").replace(PAYLOAD, "state").encode()


class PostgresDatabase:
    def __init__(self, url: str, wait_s: float) -> None:
        self._server = PostgresServer(url, wait_s)
        self._wait_s = wait_s
        self._ready = False

    @contextmanager
    def reading(self) -> Iterator[Session]:
        self._prepare()
        with self._server.connection(_BEGIN_READING) as connection:
            yield _Session(connection)

    @contextmanager
    def writing(self, wait_s: float | None = None) -> Iterator[Session]:
        self._prepare()
        with self._server.connection(_begin_writing(self._wait_s if wait_s is None else wait_s)) as connection:
            yield _Session(connection)

    def check(self, session: Session) -> None:
        """The server checks each page as it reads it."""

    def scrub(self) -> list[str]:
        with self._server.connection() as connection:
            connection.execute("VACUUM remit_events, remit_rows")
        return ["PostgreSQL's own files: its free pages (until VACUUM FULL), statistics, WAL, replicas and backups."]

    def close(self) -> None:
        self._server.close()

    def _prepare(self) -> None:
        """Create any missing tables, under the lock, since processes that open a new database together would race."""
        if self._ready:
            return
        with self._server.connection("BEGIN READ ONLY") as connection:
            missing = self._missing(_Session(connection))
        if missing:
            with self._server.connection(_begin_writing(self._wait_s)) as connection:
                self._create_tables(_Session(connection))
        self._ready = True

    def _missing(self, session: Session) -> set[str]:
        # `to_regclass` would answer from a cache that an advisory lock does not refresh.
        query = "SELECT relname::text FROM pg_class WHERE relname = ANY(?) AND pg_table_is_visible(oid)"
        found = {name for (name,) in session.execute(query, (list(_SCHEMA),))}
        if "remit_format" in found:
            require_known_format(session.execute("SELECT coalesce(max(format), 0) FROM remit_format").fetchone()[0])
            if "remit_events" not in found:
                raise unsound(self._server.name, "its table of events is gone")
        return _SCHEMA.keys() - found

    def _create_tables(self, session: Session) -> None:
        if (encoding := session.execute("SHOW server_encoding").fetchone()[0]) not in ("UTF8", "SQL_ASCII"):
            message = f"The database has the encoding {encoding}, which cannot hold every text."
            raise Refusal(Code.STORE_UNAVAILABLE, message, "Create one with ENCODING 'UTF8'.", store=self._server.name)
        missing = self._missing(session)
        for name in (name for name in _SCHEMA if name in missing):
            session.execute(_SCHEMA[name])
        if "remit_rows" in missing:
            session.execute("DELETE FROM remit_tracking")
        session.execute("INSERT INTO remit_format VALUES (?) ON CONFLICT DO NOTHING", (FORMAT,))


def _begin_writing(wait_s: float) -> str:
    """Each statement must see what the last holder of the lock committed, whatever the server's default isolation."""
    return (
        f"BEGIN ISOLATION LEVEL READ COMMITTED; {_PLANS}; SET LOCAL lock_timeout = {max(int(wait_s * 1000), 1)};"
        f" SET LOCAL idle_in_transaction_session_timeout = '{MAX_IDLE_WRITER_S}s';"
        f" SELECT pg_advisory_xact_lock({WRITE_LOCK})"
    )
