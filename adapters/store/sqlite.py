"""The log in one SQLite file under the home."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from remit.adapters.store import lock
from remit.adapters.store.database import LOG_FILE, Identity, Session, busy, unsound
from remit.domain.log.events import FORMAT, require_known_format
from remit.domain.refusals import Code, Refusal

SCHEMA = {
    "remit_events": "CREATE TABLE IF NOT EXISTS remit_events (rowid INTEGER PRIMARY KEY, originator_id TEXT NOT NULL,"
    " originator_version INTEGER NOT NULL, topic TEXT NOT NULL, state BLOB NOT NULL, hash TEXT NOT NULL, digest TEXT,"
    " UNIQUE (originator_id, originator_version))",
    "remit_events_by_topic": "CREATE INDEX IF NOT EXISTS remit_events_by_topic ON remit_events (topic)",
    "remit_rows": "CREATE TABLE IF NOT EXISTS remit_rows (name TEXT NOT NULL, key TEXT NOT NULL,"
    " ordering TEXT NOT NULL, body BLOB NOT NULL, PRIMARY KEY (name, key))",
    "remit_rows_in_order": "CREATE INDEX IF NOT EXISTS remit_rows_in_order ON remit_rows (name, ordering, key)",
    "remit_tracking": "CREATE TABLE IF NOT EXISTS remit_tracking (projection TEXT PRIMARY KEY,"
    " version INTEGER NOT NULL, position INTEGER NOT NULL) WITHOUT ROWID",
}
PAGE_BYTES = 2048
"""An append with its projection changes six or seven pages and syncs each whole, so they are half the usual size."""
_WAL_LIMIT_BYTES = 16 * 1024 * 1024
"""What the WAL shrinks back to after an import or a rebuild has swollen it."""
_URI_ESCAPES = str.maketrans({"%": "%25", "?": "%3F", "#": "%23"})
"""The only characters that SQLite does not take as they are, in the path of a URI."""
READERS_WAIT_S = 5.0
"""How long an erasure, and so every writer, waits for the readers of old pages to end."""


class SQLiteDatabase:
    """Connections to the file. Those of eventsourcing prepare each statement anew, and defer their `BEGIN`.

    A deferred `BEGIN` fails at once, whatever the timeout, when a reader turns into a writer.
    """

    def __init__(self, home: str, wait_s: float) -> None:
        self._home = home
        self._file = f"{home}/{LOG_FILE}"
        self._wal = f"{self._file}-wal"
        self._lock_file = f"{home}/log.lock"
        self._wait_s = wait_s
        self._idle: list[sqlite3.Connection] = []
        self._format = 0

    @contextmanager
    def reading(self) -> Iterator[Session]:
        connection = self._take(to_write=False)
        try:
            connection.execute("BEGIN")
            with connection:
                yield connection
        except sqlite3.Error as error:
            raise self._explained(error) from error
        finally:
            self._give_back(connection)

    @contextmanager
    def writing(self, wait_s: float | None = None) -> Iterator[Session]:
        connection, turn = self._take(to_write=True), None
        try:
            turn = self._wait_for_turn(self._wait_s if wait_s is None else wait_s)
            self._begin(connection, wait_s)
            with connection:
                yield connection
        except sqlite3.Error as error:
            raise self._explained(error) from error
        finally:
            if turn is not None:
                os.close(turn)
            self._give_back(connection)

    def identity(self) -> Identity:
        return Identity()

    def format(self, session: Session) -> int:
        if self._format != FORMAT:
            self._format = session.execute("PRAGMA user_version").fetchone()[0]
        return self._format

    def mark_format(self, session: Session, number: int) -> None:
        session.execute(f"PRAGMA user_version = {number}")

    def check(self, session: Session) -> None:
        if (finding := session.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            raise unsound(self._file, " ".join(finding.split()))

    def scrub(self) -> list[str]:
        """Drop the free pages with `VACUUM`, and then empty the WAL with a checkpoint."""
        connection, turn = self._take(to_write=True), None
        try:
            turn = self._wait_for_turn(self._wait_s)
            connection.execute("VACUUM")
            connection.execute(f"PRAGMA busy_timeout = {int(READERS_WAIT_S * 1000)}")
            blocked = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        except sqlite3.Error as error:
            raise self._explained(error) from error
        finally:
            if turn is not None:
                os.close(turn)
            connection.close()
        held = "Old pages of the log, which a reader holds. Erase the text again once it has ended."
        return [held] if blocked else []

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _take(self, *, to_write: bool) -> sqlite3.Connection:
        try:
            return self._idle.pop()
        except IndexError:
            pass
        try:
            if not os.path.exists(self._file):
                self._create()
            return self._open(to_write=to_write)
        except sqlite3.Error as error:
            raise self._explained(error) from error

    def _give_back(self, connection: sqlite3.Connection) -> None:
        if type(connection) is _ReadOnlyConnection:
            connection.close()
        else:
            self._idle.append(connection)

    def _open(self, *, to_write: bool) -> sqlite3.Connection:
        uri = f"file://{self._file.translate(_URI_ESCAPES)}"
        if not os.access(self._home, os.W_OK):
            if to_write:
                raise self._unavailable("its home is read-only")
            if not os.path.exists(self._wal):
                return self._prepare(sqlite3.connect(f"{uri}?immutable=1", uri=True, factory=_ReadOnlyConnection))
        return self._prepare(
            sqlite3.connect(f"{uri}?mode=rw", self._wait_s, isolation_level=None, check_same_thread=False, uri=True)
        )

    def _prepare(self, connection: sqlite3.Connection) -> sqlite3.Connection:
        """Refuse what is no log of ours, and make again whatever can be derived from one."""
        try:
            self._format = connection.execute("PRAGMA user_version").fetchone()[0]
            require_known_format(self._format)
            missing = SCHEMA.keys() - {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
            if "remit_events" in missing:
                raise unsound(self._file, "the file has no table of events")
            connection.executescript(f"PRAGMA synchronous = FULL; PRAGMA journal_size_limit = {_WAL_LIMIT_BYTES}")
            if missing:
                self._create_tables(connection, forget="remit_rows" in missing)
        except BaseException:
            connection.close()
            raise
        return connection

    def _create(self) -> None:
        """Make the file aside and rename it, so that a log that exists is whole, and an empty file is damage."""
        from pathlib import Path  # A hook seldom comes here, and cannot afford the import.

        (home := Path(self._home)).mkdir(mode=0o700, parents=True, exist_ok=True)
        turn = self._wait_for_turn(self._wait_s)
        try:
            if os.path.exists(self._file):
                return
            if os.path.exists(self._wal) and os.path.getsize(self._wal):
                raise unsound(self._file, f"the file is gone, and {LOG_FILE}-wal is left")
            for leftover in home.glob("log.new*"):
                leftover.unlink()
            draft = home / "log.new"
            draft.touch(0o600)
            with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
                connection.execute(f"PRAGMA page_size = {PAGE_BYTES}")
                self._create_tables(connection, forget=False)
                connection.execute("PRAGMA journal_mode = WAL")
            draft.rename(self._file)
        finally:
            os.close(turn)

    def _create_tables(self, connection: sqlite3.Connection, *, forget: bool) -> None:
        connection.execute("BEGIN IMMEDIATE")
        with connection:
            for statement in SCHEMA.values():
                connection.execute(statement)
            if forget:
                connection.execute("DELETE FROM remit_tracking")

    def _wait_for_turn(self, wait_s: float) -> int:
        if (descriptor := lock.acquire(self._lock_file, wait_s)) is None:
            raise busy(self._file)
        return descriptor

    def _begin(self, connection: sqlite3.Connection, wait_s: float | None) -> None:
        """Begin writing. SQLite's own wait is bounded too, since a program other than Remit takes no turn."""
        if wait_s is None:
            connection.execute("BEGIN IMMEDIATE")
            return
        connection.execute(f"PRAGMA busy_timeout = {int(wait_s * 1000)}")
        try:
            connection.execute("BEGIN IMMEDIATE")
        finally:
            connection.execute(f"PRAGMA busy_timeout = {int(self._wait_s * 1000)}")

    def _explained(self, error: sqlite3.Error) -> Refusal:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            return busy(self._file)
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_CONSTRAINT")):
            return unsound(self._file, error)
        if str(error).startswith("Could not decode"):
            return unsound(self._file, "it holds text that is not UTF-8")
        if name.startswith("SQLITE_IOERR"):
            return self._unavailable("its disk is full or failing")
        return self._unavailable(error)

    def _unavailable(self, cause: object) -> Refusal:
        next_move = "Check that the home is writable and its disk has room. Nothing was written."
        return Refusal(Code.STORE_UNAVAILABLE, f"The log cannot be used: {cause}.", next_move, store=self._file)


class _ReadOnlyConnection(sqlite3.Connection):
    """Reads a log in a read-only home, where SQLite cannot make its WAL. It sees no later write, so it is not kept."""
