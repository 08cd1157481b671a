"""Going on with a transaction whose server has gone away, for a process that would otherwise lose its work."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, TypeVar

from remit.adapters.store.database import Outage, Session
from remit.adapters.store.folds import Fold, tracked_position
from remit.adapters.store.recorder import ChainRecorder, head_of
from remit.adapters.store.sqlite import SCHEMA
from remit.domain.refusals import Code, Refusal
from remit.projections.registry import every_projection

T = TypeVar("T")
Begin = Callable[[], AbstractContextManager[Session]]

MAX_OUTAGE_S = 30 * 60
RETRY_S = 0.5


class Patience:
    """Waits out each outage, until `give_up` holds or the outage has lasted too long."""

    def __init__(self, give_up: Callable[[], bool]) -> None:
        self._give_up = give_up
        self._deadline: float | None = None

    def wait_for(self, attempt: Callable[[], T]) -> T:
        while True:
            try:
                result = attempt()
            except Outage as outage:
                self._deadline = self._deadline or time.monotonic() + MAX_OUTAGE_S
                if self._give_up() or time.monotonic() >= self._deadline:
                    raise Refusal(outage.code, outage.message, outage.next_move, **outage.evidence) from None
                time.sleep(RETRY_S)
            else:
                self._deadline = None
                return result


class SteadySession:
    """A session that outlives its connection.

    The caller's code cannot be run again, and the server has forgotten its snapshot. But events never change, so the
    snapshot is made anew in a scratch SQLite database, and the session goes on there. What it writes there is not
    stored: `lost` tells the caller to see to that.
    """

    def __init__(self, session: Session, reading: Begin, patience: Patience) -> None:
        self._session, self._reading, self._patience = session, reading, patience
        self._head = head_of(ChainRecorder(session).last())
        self._tracking = session.execute("SELECT projection, version, position FROM remit_tracking").fetchall()
        self._writes: list[Callable[[Session], Any]] = []
        self.lost = False

    def execute(self, statement: str, parameters: Sequence[Any] = (), /) -> Any:
        return self._run(lambda session: session.execute(statement, parameters), not statement.startswith("SELECT"))

    def executemany(self, statement: str, rows: Iterable[Sequence[Any]], /) -> Any:
        kept = list(rows)
        return self._run(lambda session: session.executemany(statement, kept), True)

    def close(self) -> None:
        if isinstance(self._session, sqlite3.Connection):
            self._session.close()

    def _run(self, step: Callable[[Session], Any], writes: bool) -> Any:
        try:
            result = step(self._session)
        except Outage:
            self._session, self.lost = self._patience.wait_for(self._copy), True
            for write in self._writes:
                write(self._session)
            result = step(self._session)
        if writes:
            self._writes.append(step)
        return result

    def _copy(self) -> sqlite3.Connection:
        """Make the events and the stored projections as they were when the session began."""
        with ExitStack() as on_failure:
            on_failure.callback((copy := sqlite3.connect("")).close)  # A file that has no name.
            copy.executescript(";".join((*SCHEMA.values(), "CREATE TABLE remit_format (format INTEGER)")))
            recorder = ChainRecorder(copy)
            with self._reading() as server:
                recorder.insert_entries(ChainRecorder(server).between(0, self._head.position))
            if recorder.head != self._head:
                message = "PostgreSQL came back without the log's last events."
                raise Refusal(Code.LOG_DAMAGED, message, "Run `remit log verify`.", position=self._head.position)
            copy.executemany("INSERT INTO remit_tracking VALUES (?, ?, ?)", self._tracking)
            for kind in every_projection():
                if (position := tracked_position(kind, copy)) is not None:
                    fold = Fold(kind)
                    fold.advance(recorder.notification_log(), position)
                    fold.save(copy)
            on_failure.pop_all()
        return copy


@contextmanager
def steady(begin: Begin, reading: Begin, patience: Patience) -> Iterator[SteadySession]:
    """Begin a transaction as soon as the server is there. If its commit goes unanswered, it is `lost` too."""

    def start() -> tuple[SteadySession, ExitStack]:
        with ExitStack() as stack:
            return SteadySession(stack.enter_context(begin()), reading, patience), stack.pop_all()

    (session, transaction), committing = patience.wait_for(start), False
    try:
        with transaction:
            yield session
            committing = True
    except Outage:
        if not committing:
            raise
        session.lost = True
    finally:
        session.close()
