"""The log on the owner's own PostgreSQL server."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from selectors import EVENT_READ, DefaultSelector
from typing import Any, cast

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict, make_conninfo, timeout_from_conninfo

from remit.adapters.store.database import LIKE, PAYLOAD, Identity, Outage, PasswordNeeded, Session, busy, unsound
from remit.domain.log.events import FORMAT, require_known_format
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import MASK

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
    "remit_line_keys": "CREATE TABLE IF NOT EXISTS remit_line_keys (secret bytea PRIMARY KEY)",
}
MAX_CONNECT_S = 10
# libpq would otherwise wait for hours on a server that has vanished from the network.
_DEFAULTS = {"application_name": "remit", "keepalives_idle": 20, "keepalives_interval": 5, "tcp_user_timeout": 30_000}
WRITE_LOCK = int.from_bytes(b"remit")
MAX_IDLE_WRITER_S = 30
"""The server then takes the lock back, so a host that sleeps or leaves the network cannot stop the others."""
# Every query walks an index in order. With no statistics, as after an import, the planner would sort the rest of the
# log for each page of it.
_PLANS = "SET LOCAL enable_bitmapscan = off"
_BEGIN_READING = f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {_PLANS}"
_IDENTITY = (
    "SELECT oid::text || '.' || 'remit_events'::regclass::oid::text, (SELECT hash FROM remit_events WHERE rowid = 1)"
    " FROM pg_database WHERE datname = current_database()"
)
_FROM_ENVIRONMENT = ("host", "port", "options", "sslmode", "sslrootcert", "sslcert", "sslkey")
_SECRET_ENDINGS = ("password", "_secret", "_key")
_NO_PASSWORD = "fe_sendauth: no password supplied"
"""libpq never translates this, since programs look for it."""
_GOING_AWAY = ("08", "57P")
"""The classes of SQLSTATE with which a server or a pooler ends a connection."""


class _Session:
    def __init__(self, connection: psycopg.Connection[Any], explained: Callable[..., Refusal]) -> None:
        self.connection, self._explained = connection, explained

    def execute(self, statement: str, parameters: Sequence[Any] = (), /) -> Any:
        return self._run(self.connection.cursor(binary=True).execute, statement, parameters)

    def executemany(self, statement: str, rows: Iterable[Sequence[Any]], /) -> None:
        self._run(self.connection.cursor().executemany, statement, rows)

    def _run(self, method: Callable[[bytes, Any], Any], statement: str, given: object) -> Any:
        try:
            return method(_in_dialect(statement), given)
        except psycopg.Error as error:
            raise self._explained(error, self.connection) from None


@cache
def _in_dialect(statement: str) -> bytes:
    statement = statement.replace(LIKE, """encode(state, 'escape') COLLATE "C" ILIKE ?""")
    return statement.replace("?", "%s").replace("rowid", "notification_id").replace(PAYLOAD, "state").encode()


class PostgresDatabase:
    """Connections to the server. eventsourcing's pool reports a wrong password or a stopped server as a timeout."""

    def __init__(self, url: str, wait_s: float, *, remembered: bool = False) -> None:
        """A `remembered` URL is the home's, and so has no password."""
        self._remembered = remembered
        self._idle: list[psycopg.Connection[Any]] = []
        self._wait_s = wait_s
        self._ready = False
        self._format = 0
        self._given = given = _parameters(url)
        self._password = str(given.get("password") or "")
        timeout = {"connect_timeout": min(int(wait_s) + 1, MAX_CONNECT_S)}
        self._parameters: dict[str, Any] = _DEFAULTS | timeout | given | {"client_encoding": "UTF8"}
        self.name = _name(given)

    def reading(self) -> AbstractContextManager[Session]:
        self._prepare()
        return self._session(_BEGIN_READING)

    def writing(self, wait_s: float | None = None) -> AbstractContextManager[Session]:
        self._prepare()
        return self._session(_begin_writing(self._wait_s if wait_s is None else wait_s))

    def identity(self) -> Identity:
        with self.reading() as session:
            table_id, first_hash = session.execute(_IDENTITY).fetchone()
            # What the environment added is kept too, since cron's has none of it.
            info = cast(_Session, session).connection.info
            used = {name: value for name, value in info.get_parameters().items() if name in _FROM_ENVIRONMENT}
            known = {"dbname": info.dbname, "user": info.user} | used | self._given
        kept = {name: value for name, value in known.items() if not name.endswith(_SECRET_ENDINGS)}
        return Identity(make_conninfo("", **kept), _name(kept), table_id, first_hash or "")

    def format(self, session: Session) -> int:
        if self._format != FORMAT:
            self._format = session.execute("SELECT coalesce(max(format), 0) FROM remit_format").fetchone()[0]
        return self._format

    def mark_format(self, session: Session, number: int) -> None:
        session.execute("DELETE FROM remit_format")
        session.execute("INSERT INTO remit_format VALUES (?)", (number,))

    def check(self, session: Session) -> None:
        """The server checks each page as it reads it."""

    def scrub(self) -> list[str]:
        with self._session() as session:
            session.execute("VACUUM remit_events, remit_rows")
        return ["PostgreSQL's own files: its free pages (until VACUUM FULL), statistics, WAL, replicas and backups."]

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _session(self, begin: str = "") -> Iterator[Session]:
        """A session, in a transaction if `begin` starts one."""
        connection, committing = None, False
        try:
            connection = self._take(begin)
            yield _Session(connection, self._explained)
            committing = True
            connection.commit()
        except psycopg.Error as error:
            raise self._explained(error, connection, unsure=committing) from None
        finally:
            if connection is not None:
                self._give_back(connection)

    def _prepare(self) -> None:
        """Create any missing tables, under the lock, since processes that open a new database together would race."""
        if self._ready:
            return
        with self._session("BEGIN READ ONLY") as session:
            missing = self._missing(session)
        if missing:
            with self._session(_begin_writing(self._wait_s)) as session:
                self._create_tables(session)
        self._ready = True

    def _missing(self, session: Session) -> set[str]:
        # `to_regclass` would answer from a cache that an advisory lock does not refresh.
        query = "SELECT relname::text FROM pg_class WHERE relname = ANY(?) AND pg_table_is_visible(oid)"
        found = {name for (name,) in session.execute(query, (list(_SCHEMA),))}
        if "remit_format" in found:
            require_known_format(self.format(session))
            if "remit_events" not in found:
                raise unsound(self.name, "its table of events is gone")
        return _SCHEMA.keys() - found

    def _create_tables(self, session: Session) -> None:
        if (encoding := session.execute("SHOW server_encoding").fetchone()[0]) not in ("UTF8", "SQL_ASCII"):
            message = f"The database has the encoding {encoding}, which cannot hold every text."
            raise Refusal(Code.STORE_UNAVAILABLE, message, "Create one with ENCODING 'UTF8'.", store=self.name)
        missing = self._missing(session)
        for name in (name for name in _SCHEMA if name in missing):
            session.execute(_SCHEMA[name])
        if "remit_rows" in missing:
            session.execute("DELETE FROM remit_tracking")

    def _take(self, begin: str) -> psycopg.Connection[Any]:
        """Run `begin` on a kept or a new connection. If a kept one has outlived its server, the next is tried."""
        while True:
            try:
                connection, kept = self._idle.pop(), True
            except IndexError:
                connection, kept = self._connect(), False
            try:
                connection.execute(begin.encode())
            except BaseException:
                stale = kept and connection.broken
                self._give_back(connection)
                if not stale:
                    raise
            else:
                return connection

    def _connect(self) -> psycopg.Connection[Any]:
        """Connect, and see that a server answers. A pooler whose server is down holds the first query for minutes."""
        # A pooler gives each transaction any of its connections, so none may keep a prepared statement.
        connection = psycopg.connect(autocommit=True, prepare_threshold=None, **self._parameters)
        limit_s = timeout_from_conninfo(self._parameters)
        with ExitStack() as on_failure, DefaultSelector() as answer:
            on_failure.callback(connection.close)
            connection.pgconn.send_query(b"SELECT 1")
            answer.register(connection, EVENT_READ)
            if not answer.select(limit_s):
                raise psycopg.OperationalError(f"no answer within {limit_s} s")
            for result in iter(connection.pgconn.get_result, None):
                if result.error_message:
                    raise psycopg.OperationalError(result.error_message.decode(errors="replace"))
            on_failure.pop_all()
        return connection

    def _give_back(self, connection: psycopg.Connection[Any]) -> None:
        try:
            connection.rollback()
        except psycopg.Error:
            connection.close()
        else:
            self._idle.append(connection)

    def _explained(
        self, error: psycopg.Error, connection: psycopg.Connection[Any] | None, *, unsure: bool = False
    ) -> Refusal:
        """Give the refusal for an error. There is no `connection` if no transaction could begin."""
        cause = " ".join(str(error.diag.message_primary or error).partition("\n")[0].split()).rstrip(".")
        if self._password:
            cause = cause.replace(self._password, MASK)
        if isinstance(error, errors.LockNotAvailable):
            return busy(self.name)
        if isinstance(error, errors.DataCorrupted | errors.IndexCorrupted | errors.IntegrityError):
            return unsound(self.name, cause)
        if connection and (error.sqlstate or "").startswith(_GOING_AWAY):
            connection.close()
        lost = connection is not None and connection.closed
        message = f"The connection to PostgreSQL was lost: {cause}." if lost else f"PostgreSQL cannot be used: {cause}."
        outcome = "The last step was stored whole or not at all: see `remit log show`." if unsure else "Then try again."
        check = "Check the server and REMIT_DATABASE_URL."
        if self._remembered:
            message = f"This home's log is in {self.name}, and REMIT_DATABASE_URL is not set. {message}"
            check = "Check the server. If it needs a password, set REMIT_DATABASE_URL or put that in ~/.pgpass."
        kind = Outage if lost or (connection is None and isinstance(error, psycopg.OperationalError)) else Refusal
        if _NO_PASSWORD in str(error):
            kind = PasswordNeeded
        return kind(Code.STORE_UNAVAILABLE, message, f"{check} {outcome}", store=self.name)


def _name(parameters: dict[str, Any]) -> str:
    host, port, database = (parameters.get(name) for name in ("host", "port", "dbname"))
    return f"postgresql://{host or ''}{f':{port}' if port else ''}/{database or ''}"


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


def _begin_writing(wait_s: float) -> str:
    """SQL that takes the write lock. Each later statement sees what its last holder committed, on any server."""
    return (
        f"BEGIN ISOLATION LEVEL READ COMMITTED; {_PLANS}; SET LOCAL lock_timeout = {max(int(wait_s * 1000), 1)};"
        f" SET LOCAL idle_in_transaction_session_timeout = '{MAX_IDLE_WRITER_S}s';"
        f" SELECT pg_advisory_xact_lock({WRITE_LOCK})"
    )
