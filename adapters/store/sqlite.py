"""The log in one SQLite file under the home."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteConnection, SQLiteConnectionPool, SQLiteDatastore

from remit.adapters.store import lock
from remit.adapters.store.recorder import ChainRecorder, Session
from remit.domain.log.events import FORMAT, require_known_format
from remit.domain.refusals import Code, Refusal

_SCHEMA = {
    "remit_events": "CREATE TABLE IF NOT EXISTS remit_events (rowid INTEGER PRIMARY KEY, originator_id TEXT NOT NULL,"
    " originator_version INTEGER NOT NULL, topic TEXT NOT NULL, state BLOB NOT NULL, hash TEXT NOT NULL,"
    " UNIQUE (originator_id, originator_version))",
    "remit_events_by_topic": "CREATE INDEX IF NOT EXISTS remit_events_by_topic ON remit_events (topic)",
    "remit_rows": "CREATE TABLE IF NOT EXISTS remit_rows (name TEXT NOT NULL, key TEXT NOT NULL,"
    " ordering TEXT NOT NULL, body BLOB NOT NULL, PRIMARY KEY (name, key))",
    "remit_rows_in_order": "CREATE INDEX IF NOT EXISTS remit_rows_in_order ON remit_rows (name, ordering, key)",
    "remit_tracking": "CREATE TABLE IF NOT EXISTS remit_tracking (projection TEXT PRIMARY KEY,"
    " version INTEGER NOT NULL, position INTEGER NOT NULL) WITHOUT ROWID",
}


class _Pool(SQLiteConnectionPool):
    def _create_connection(self) -> SQLiteConnection:
        """Unlike the library's, this keeps its statements prepared, gives plain tuples, and writes nothing."""
        connection = sqlite3.connect(self.db_name, self.pool_timeout, isolation_level=None, check_same_thread=False)
        connection.execute("PRAGMA synchronous = FULL")
        return SQLiteConnection(connection, max_age=None)


class SQLiteChain(ChainRecorder, SQLiteApplicationRecorder):
    payload = "CAST(state AS BLOB)"

    def __init__(self, home: Path, wait_s: float) -> None:
        self._file = home / "log.sqlite"
        self._lock_file = home / "log.lock"
        self._wait_s = wait_s
        self._ready = False
        datastore = SQLiteDatastore(str(self._file), originator_id_type="text")
        datastore.pool = _Pool(db_name=str(self._file), max_overflow=100, pool_timeout=wait_s)
        super().__init__(datastore, "remit_events")

    def construct_create_table_statements(self) -> list[str]:
        return list(_SCHEMA.values())

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._connection() as connection, _transaction(connection, "BEGIN"):
            yield connection

    @contextmanager
    def writing(self, wait_s: float | None = None) -> Iterator[Session]:
        wait_s = self._wait_s if wait_s is None else wait_s
        with (
            self._connection() as connection,
            self._turn(connection, wait_s),
            _transaction(connection, "BEGIN IMMEDIATE"),
        ):
            yield connection

    def close(self) -> None:
        self.datastore.close()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self._ready:
                self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            pooled = self.datastore.pool.get_connection()
            try:
                if not self._ready:
                    self._prepare(pooled._sqlite_conn)
                yield pooled._sqlite_conn
            finally:
                self.datastore.pool.put_connection(pooled)
        except sqlite3.Error as error:
            raise self._explained(error) from error

    @contextmanager
    def _turn(self, connection: sqlite3.Connection, wait_s: float) -> Iterator[None]:
        descriptor = lock.acquire(self._lock_file, wait_s)
        if descriptor is None:
            raise self._busy()
        try:
            if wait_s != self._wait_s:
                connection.execute(f"PRAGMA busy_timeout = {int(wait_s * 1000)}")
            yield
        finally:
            os.close(descriptor)
            if wait_s != self._wait_s:
                connection.execute(f"PRAGMA busy_timeout = {int(self._wait_s * 1000)}")

    def _prepare(self, connection: sqlite3.Connection) -> None:
        """Processes that open a new home together would race on the journal mode and the schema, so one does it."""
        if self._missing(connection):
            with self._turn(connection, self._wait_s):
                if missing := self._missing(connection):
                    connection.execute("PRAGMA journal_mode = WAL")
                    with _transaction(connection, "BEGIN IMMEDIATE"):
                        for statement in self.create_table_statements:
                            connection.execute(statement)
                        if "remit_rows" in missing:
                            connection.execute("DELETE FROM remit_tracking")
                        connection.execute(f"PRAGMA user_version = {FORMAT}")
        self._ready = True

    def _missing(self, connection: sqlite3.Connection) -> set[str]:
        require_known_format(connection.execute("PRAGMA user_version").fetchone()[0])
        return _SCHEMA.keys() - {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}

    def _busy(self) -> Refusal:
        message = "Another process holds the log's write lock."
        return Refusal(Code.STORE_BUSY, message, "Try again, or end that process.", store=str(self._file))

    def _explained(self, error: sqlite3.Error) -> Refusal:
        name, store = getattr(error, "sqlite_errorname", ""), str(self._file)
        if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            return self._busy()
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            next_move = "Keep the file, and import an export into an empty home."
            return Refusal(Code.LOG_DAMAGED, f"The log is damaged: {error}.", next_move, store=store)
        next_move = "Check that the home is writable and its disk has room. Nothing was written."
        return Refusal(Code.STORE_UNAVAILABLE, f"The log cannot be used: {error}.", next_move, store=store)


@contextmanager
def _transaction(connection: sqlite3.Connection, begin: str) -> Iterator[None]:
    """The library's deferred `BEGIN` fails at once, whatever the timeout, when a reader turns into a writer."""
    connection.execute(begin)
    with connection:
        yield
