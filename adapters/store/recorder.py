"""The chain in SQL: what is the same on every database."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import starmap
from typing import Any, Protocol

from eventsourcing.persistence import ApplicationRecorder, StoredEvent

from remit.domain.chain import EMPTY, Entry, Head, broken, digest_of, follows, link
from remit.domain.refusals import Code, Refusal

PAGE = 2_000
"""Positions read with one query, which bounds the memory of a pass over the whole log."""


class Session(Protocol):
    """One database transaction. It takes `?` for a parameter, and `rowid` for an event's position."""

    def execute(self, statement: str, parameters: Sequence[Any] = (), /) -> Any: ...

    def executemany(self, statement: str, rows: Iterable[Sequence[Any]], /) -> Any: ...


class Tip:
    """The end of the chain as one transaction sees it. Recording an event moves it."""

    def __init__(self, session: Session, head: Head) -> None:
        self.session = session
        self.head = head


class ChainRecorder(ApplicationRecorder):
    """A recorder that gives each event the next position, and links its hash, inside the insert."""

    payload = "state"
    """The expression that reads a payload as bytes."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[Session]:
        """A snapshot that blocks no writer."""

    @abstractmethod
    def writing(self, wait_s: float | None = None) -> AbstractContextManager[Session]:
        """A transaction that takes the write lock first, or refuses `store_busy` after `wait_s`."""

    @abstractmethod
    def check(self, session: Session) -> None:
        """Refuse `log_damaged` if the database's own structure is unsound."""

    @abstractmethod
    def scrub(self) -> list[str]:
        """Drop what the database still keeps of overwritten rows, and say where it could not."""

    @abstractmethod
    def close(self) -> None: ...

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> None:
        """Append at the caller's `tip`."""
        tip: Tip = kwargs["tip"]
        for position, stored in enumerate(stored_events, tip.head.position + 1):
            fields = (position, str(stored.originator_id), stored.originator_version, stored.topic)
            head = Head(position, link(tip.head.hash, *fields, digest_of(stored.state)))
            tip.session.execute(_INSERT, (*fields, stored.state, head.hash, None))
            tip.head = head

    def insert_entries(self, session: Session, entries: Iterable[Entry]) -> None:
        rows = ((e.position, e.stream, e.version, e.topic, e.payload, e.hash, e.digest) for e in entries)
        session.executemany(_INSERT, rows)

    def replace_payload(self, session: Session, entry: Entry, payload: bytes) -> None:
        original = entry.digest or digest_of(entry.payload)
        statement = "UPDATE remit_events SET state = ?, digest = ? WHERE rowid = ?"
        session.execute(statement, (payload, original, entry.position))

    def select(self, session: Session, clauses: str, parameters: Sequence[Any] = ()) -> Iterator[Entry]:
        columns = f"rowid, originator_id, originator_version, topic, {self.payload}, hash, digest"
        return starmap(Entry, session.execute(f"SELECT {columns} FROM remit_events {clauses}", parameters))

    def between(self, session: Session, after: int, through: int) -> Iterator[Entry]:
        """Pages start at the last row found, so that a row at any position, however wrong, is met."""
        clauses = f"WHERE rowid > ? AND rowid <= ? ORDER BY rowid LIMIT {PAGE}"
        while True:
            entry = None
            for entry in self.select(session, clauses, (after, through)):
                yield entry
            if entry is None:
                return
            after = entry.position

    def last(self, session: Session) -> Entry | None:
        return next(self.select(session, "ORDER BY rowid DESC LIMIT 1"), None)

    def sound_last(self, session: Session) -> Entry | None:
        """The last entry, proven to follow the one before it, so that nothing is built on a broken end."""
        ending = list(self.select(session, "ORDER BY rowid DESC LIMIT 2"))
        if ending and not follows(ending[1].hash if len(ending) > 1 else EMPTY.hash, ending[0]):
            raise broken(ending[0].position, "the last event does not follow the one before it")
        return ending[0] if ending else None

    def entry(self, session: Session, position: int) -> Entry:
        for entry in self.select(session, "WHERE rowid = ?", (position,)):
            return entry
        raise broken(position, "the event is missing")

    def version(self, session: Session, stream: str) -> int:
        query = "SELECT max(originator_version) FROM remit_events WHERE originator_id = ?"
        return session.execute(query, (stream,)).fetchone()[0] or 0

    def topics(self, session: Session) -> Iterator[str]:
        """Every topic in the log, at one step through the index for each."""
        topic = ""
        while topic := session.execute("SELECT min(topic) FROM remit_events WHERE topic > ?", (topic,)).fetchone()[0]:
            yield topic

    def on_topics(
        self, session: Session, topics: Sequence[str], after: int, through: int
    ) -> Iterator[Iterable[tuple[int, str, bytes]]]:
        """The position, topic and payload of each event on `topics`, in pages. The inner query reads only an index."""
        query = (
            f"SELECT rowid, topic, {self.payload} FROM remit_events WHERE rowid IN (SELECT rowid FROM remit_events"
            f" WHERE topic IN ({', '.join('?' * len(topics))}) AND rowid > ? AND rowid <= ?) ORDER BY rowid"
        )
        for start in range(after, through, PAGE):
            yield session.execute(query, (*topics, start, min(start + PAGE, through)))


_INSERT = (
    "INSERT INTO remit_events (rowid, originator_id, originator_version, topic, state, hash, digest)"
    " VALUES (?, ?, ?, ?, ?, ?, ?)"
)


def head_of(last: Entry | None) -> Head:
    return Head(last.position, last.hash) if last else EMPTY


def busy(store: str) -> Refusal:
    message = "Another process holds the log's write lock."
    return Refusal(Code.STORE_BUSY, message, "Try again, or end that process.", store=store)


def unsound(store: str, cause: object) -> Refusal:
    next_move = "Keep it as it is, and import an export into an empty home. `remit log export` may still work."
    return Refusal(Code.LOG_DAMAGED, f"The log is damaged: {cause}.", next_move, store=store)
