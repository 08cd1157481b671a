"""The chain in SQL: what is the same on every database."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import starmap
from typing import Any, Protocol

from eventsourcing.persistence import ApplicationRecorder, StoredEvent

from remit.domain.log.chain import EMPTY, Entry, Head, link

PAGE = 5_000
"""Positions read with one query, which bounds the memory of a pass over the whole log."""


class Session(Protocol):
    """One database transaction, which takes `?` for a parameter."""

    def execute(self, statement: str, parameters: Sequence[Any] = (), /) -> Any: ...

    def executemany(self, statement: str, rows: Iterable[Sequence[Any]], /) -> Any: ...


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
    def close(self) -> None: ...

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> Sequence[int]:
        """Append after `head`, in the caller's `session`."""
        session: Session = kwargs["session"]
        head: Head = kwargs["head"]
        previous, entries = head.hash, []
        for position, stored in enumerate(stored_events, head.position + 1):
            fields = (position, str(stored.originator_id), stored.originator_version, stored.topic, stored.state)
            previous = link(previous, *fields)
            entries.append(Entry(*fields, previous))
        self.insert_entries(session, entries)
        return [entry.position for entry in entries]

    def insert_entries(self, session: Session, entries: Iterable[Entry]) -> None:
        session.executemany(
            "INSERT INTO remit_events (rowid, originator_id, originator_version, topic, state, hash)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            ((e.position, e.stream, e.version, e.topic, e.payload, e.hash) for e in entries),
        )

    def select(self, session: Session, clauses: str, parameters: Sequence[Any] = ()) -> Iterator[Entry]:
        columns = f"rowid, originator_id, originator_version, topic, {self.payload}, hash"
        return starmap(Entry, session.execute(f"SELECT {columns} FROM remit_events {clauses}", parameters))

    def last(self, session: Session) -> Entry | None:
        return next(self.select(session, "ORDER BY rowid DESC LIMIT 1"), None)

    def entry(self, session: Session, position: int) -> Entry | None:
        return next(self.select(session, "WHERE rowid = ?", (position,)), None)

    def head(self, session: Session) -> Head:
        row = session.execute("SELECT rowid, hash FROM remit_events ORDER BY rowid DESC LIMIT 1").fetchone()
        return Head(*row) if row else EMPTY

    def version(self, session: Session, stream: str) -> int:
        query = "SELECT max(originator_version) FROM remit_events WHERE originator_id = ?"
        return session.execute(query, (stream,)).fetchone()[0] or 0

    def on_topics(
        self, session: Session, topics: Sequence[str], after: int, through: int
    ) -> Iterator[tuple[int, str, bytes]]:
        """The position, topic and payload of each event on `topics`. The inner query reads only the topic index."""
        query = (
            f"SELECT rowid, topic, {self.payload} FROM remit_events WHERE rowid IN (SELECT rowid FROM remit_events"
            f" WHERE topic IN ({', '.join('?' * len(topics))}) AND rowid > ? AND rowid <= ?) ORDER BY rowid"
        )
        for start in range(after, through, PAGE):
            yield from session.execute(query, (*topics, start, min(start + PAGE, through)))
