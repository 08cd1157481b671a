"""The eventsourcing library's recorder and mapper for a chained log, in SQL that is the same on every database."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice, starmap
from operator import attrgetter
from typing import Any, NamedTuple, NoReturn, cast

import msgspec
from eventsourcing.application import LocalNotificationLog
from eventsourcing.persistence import ApplicationRecorder, Mapper, StoredEvent

from remit.adapters.store.database import PAYLOAD, Session
from remit.domain import topics
from remit.domain.chain import EMPTY, Entry, Head, broken, digest_of, follows, link
from remit.domain.events import Event
from remit.domain.log.events import LogCreated

PAGE = 2_000
"""Positions read with one query, which bounds the memory of a pass over the whole log."""
BEYOND = 2**62
_NOTIFICATIONS = f"SELECT originator_id, originator_version, topic, {PAYLOAD}, rowid FROM remit_events"
_INSERT = (
    "INSERT INTO remit_events (rowid, originator_id, originator_version, topic, state, hash, digest)"
    " VALUES (?, ?, ?, ?, ?, ?, ?)"
)


class VersionedEvent(NamedTuple):
    """An event with its place in its stream, which is what the library calls a domain event."""

    originator_id: str
    originator_version: int
    event: Event


class EventRow(msgspec.Struct, frozen=True, gc=False):
    """The fields of the library's `Notification`. Making that dataclass would slow a rebuild by a quarter."""

    originator_id: str
    originator_version: int
    topic: str
    state: bytes
    id: int


class EventMapper(Mapper[str]):
    """Stores an event as JSON under its topic. The stock mapper would import whatever module a stored topic names."""

    def __init__(self) -> None:
        """Take no transcoder, compressor or cipher: the chain hashes the bytes that msgspec gives."""

    def to_stored_event(self, domain_event: Any) -> StoredEvent:
        stream, version, event = domain_event
        return StoredEvent(stream, version, event.topic, msgspec.json.encode(event))

    def to_domain_event(self, stored_event: Any) -> Any:
        event = topics.decode(stored_event.id, stored_event.topic, stored_event.state)
        return VersionedEvent(stored_event.originator_id, stored_event.originator_version, event)


class ChainRecorder(ApplicationRecorder):
    """Reads and writes the log inside one database transaction, where the stock recorders open one for each call."""

    def __init__(self, session: Session) -> None:
        self.session = session

    @cached_property
    def head(self) -> Head:
        """Where the log ends for the library's reads and inserts. A view of the past sets it to an earlier place."""
        return head_of(self.last())

    def notification_log(self) -> LocalNotificationLog:
        return LocalNotificationLog(self, PAGE)

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> range:
        """Give each event the next position, and link its hash to the one before."""
        first = self.head.position + 1
        for position, stored in enumerate(stored_events, first):
            fields = (position, str(stored.originator_id), stored.originator_version, stored.topic)
            head = Head(position, link(self.head.hash, *fields, digest_of(stored.state)))
            self.session.execute(_INSERT, (*fields, stored.state, head.hash, None))
            self.head = head
        return range(first, self.head.position + 1)

    def select_events(
        self,
        originator_id: object,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> list[Any]:
        """One stream's events, each with its position, so that the mapper can name a damaged one."""
        query = (
            f"{_NOTIFICATIONS} WHERE originator_id = ? AND originator_version > ? AND originator_version <= ?"
            f" AND rowid <= ? ORDER BY originator_version {'DESC' if desc else 'ASC'}"
        )
        rows = self.session.execute(query, (originator_id, gt or 0, BEYOND if lte is None else lte, self.head.position))
        return list(starmap(EventRow, islice(rows, limit)))

    def select_notifications(
        self,
        start: int | None,
        limit: int,
        stop: int | None = None,
        topics: Sequence[str] = (),
        *,
        inclusive_of_start: bool = True,
    ) -> list[Any]:
        """The log's events in order, a page of positions at a time. Sorting in SQL would copy every payload."""
        after, stop = (start or 0) - inclusive_of_start, min(BEYOND if stop is None else stop, self.head.position)
        wanted = topic_among(topics) if topics else "TRUE"
        query = f"{_NOTIFICATIONS} WHERE {wanted} AND rowid > ? AND rowid <= ?"
        found = (self.session.execute(query, (*topics, at, min(at + PAGE, stop))) for at in range(after, stop, PAGE))
        pages = (sorted(starmap(EventRow, rows), key=attrgetter("id")) for rows in found)
        return list(islice(chain.from_iterable(pages), limit))

    def max_notification_id(self) -> int | None:
        return self.head.position or None

    def subscribe(self, gt: int | None = None, topics: Sequence[str] = ()) -> NoReturn:
        raise NotImplementedError("One transaction sees no later events")

    def insert_entries(self, entries: Iterable[Entry]) -> None:
        self.session.executemany(_INSERT, map(msgspec.structs.astuple, entries))

    def replace_payload(self, position: int, payload: bytes) -> None:
        """Overwrite a payload, and keep the digest by which the original is chained."""
        entry = self.entry(position)
        statement = "UPDATE remit_events SET state = ?, digest = ? WHERE rowid = ?"
        self.session.execute(statement, (payload, entry.digest or digest_of(entry.payload), position))

    def select(self, clauses: str, parameters: Sequence[Any] = ()) -> Iterator[Entry]:
        columns = f"rowid, originator_id, originator_version, topic, {PAYLOAD}, hash, digest"
        return starmap(Entry, self.session.execute(f"SELECT {columns} FROM remit_events {clauses}", parameters))

    def between(self, after: int, through: int) -> Iterator[Entry]:
        """Entries with their hashes. Each page starts at the last row found, so a row at any wrong position is met."""
        clauses = f"WHERE rowid > ? AND rowid <= ? ORDER BY rowid LIMIT {PAGE}"
        while True:
            entry = None
            for entry in self.select(clauses, (after, through)):
                yield entry
            if entry is None:
                return
            after = entry.position

    def last(self) -> Entry | None:
        return next(self.select("ORDER BY rowid DESC LIMIT 1"), None)

    def checked_last(self) -> Entry | None:
        """The last entry, proven to follow the one before it, so that nothing is built on a broken end."""
        ending = list(self.select("ORDER BY rowid DESC LIMIT 2"))
        if ending and not follows(ending[1].hash if len(ending) > 1 else EMPTY.hash, ending[0]):
            raise broken(ending[0].position, "the last event does not follow the one before it")
        return ending[0] if ending else None

    def entry(self, position: int) -> Entry:
        for entry in self.select("WHERE rowid = ?", (position,)):
            return entry
        raise broken(position, "the event is missing")

    def has(self, head: Head) -> bool:
        """Say whether the log once ended at `head`."""
        return head == head_of(next(self.select("WHERE rowid = ?", (head.position,)), None))

    def has_any(self, topics: Sequence[str], after: int, through: int) -> bool:
        """Say whether an event of one of these topics lies between two positions."""
        query = f"SELECT 1 FROM remit_events WHERE {topic_among(topics)} AND rowid > ? AND rowid <= ? LIMIT 1"
        return self.session.execute(query, (*topics, after, through)).fetchone() is not None

    def last_declaration(self) -> LogCreated | None:
        """The event that gives the format of the log's end, unless the log is empty."""
        for entry in self.select("WHERE topic = ? ORDER BY rowid DESC LIMIT 1", (LogCreated.topic,)):
            return cast(LogCreated, topics.decode(entry.position, entry.topic, entry.payload))
        return None

    def next_version(self, stream: str) -> int:
        query = "SELECT max(originator_version) FROM remit_events WHERE originator_id = ?"
        return (self.session.execute(query, (stream,)).fetchone()[0] or 0) + 1

    def topics(self) -> Iterator[str]:
        """Every topic in the log, at one step through the index for each."""
        topic, query = "", "SELECT min(topic) FROM remit_events WHERE topic > ?"
        while topic := self.session.execute(query, (topic,)).fetchone()[0]:
            yield topic


def head_of(last: Entry | None) -> Head:
    return Head(last.position, last.hash) if last else EMPTY


def topic_among(names: Sequence[str]) -> str:
    return f"topic IN ({', '.join('?' * len(names))})"
