"""A projection over its stored rows, the position up to which they are folded, and how they differ from a new fold."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, Generic

import msgspec
from eventsourcing.application import LocalNotificationLog

from remit.adapters.store.database import Session
from remit.adapters.store.recorder import ChainRecorder
from remit.domain import topics
from remit.domain.refusals import Code, Refusal
from remit.projections.projection import P, Projection
from remit.projections.rows import Row, Table, damaged

if TYPE_CHECKING:
    from remit.service.ports.log import Drift

MAX_LAG = 1_000
"""A projection that folded nothing is still saved once it has skipped this many events."""
DENSE_PAGE = 400
"""Positions read at once where a fold wants most of them. A larger page falls out of the processor's cache."""


@cache
def _decoder(row: type) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(row)


class StoredRows:
    """The rows beneath one fold. They do not change while it lasts, so each question is put to the database once."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._rows: dict[tuple[Table[Any], str], Any] = {}
        self._ranges: dict[tuple[object, ...], list[tuple[str, str, Any]]] = {}

    def get(self, table: Table[Row], row_key: str) -> Row | None:
        if (table, row_key) not in self._rows:
            query = "SELECT body FROM remit_rows WHERE name = ? AND key = ?"
            found = None if "\0" in row_key else self.session.execute(query, (table.name, row_key)).fetchone()
            self._rows[table, row_key] = self._decode(table, row_key, found[0]) if found else None
        row: Row | None = self._rows[table, row_key]
        return row

    def range(
        self, table: Table[Row], start: str, stop: str, reverse: bool, limit: int | None
    ) -> Iterable[tuple[str, str, Row]]:
        if (asked := (table, start, stop, reverse, limit)) not in self._ranges:
            self._ranges[asked] = self._select(*asked)
        return self._ranges[asked]

    def _select(
        self, table: Table[Row], start: str, stop: str, reverse: bool, limit: int | None
    ) -> list[tuple[str, str, Row]]:
        direction = "DESC" if reverse else "ASC"
        query = (
            "SELECT ordering, key, body FROM remit_rows WHERE name = ? AND ordering >= ? AND ordering < ?"
            f" ORDER BY ordering {direction}, key {direction} LIMIT ?"
        )
        found = self.session.execute(query, (table.name, start, stop, 2**62 if limit is None else limit)).fetchall()
        return [(order, row_key, self._decode(table, row_key, body)) for order, row_key, body in found]

    @staticmethod
    def _decode(table: Table[Row], row_key: str, body: bytes) -> Row:
        try:
            row: Row = _decoder(table.row).decode(body)  # type: ignore[arg-type]
        except (msgspec.DecodeError, TypeError, UnicodeDecodeError):
            raise damaged(table.name, row_key) from None
        return row


class Fold(Generic[P]):
    """A fold in progress. It writes nothing until it is saved, so it needs no lock until then."""

    def __init__(self, kind: type[P], stored: StoredRows | None = None, position: int = 0) -> None:
        self.kind = kind
        self.projection = kind(stored)
        self.stored = stored
        self.started_at = self.position = position
        self.applied = 0

    @classmethod
    def resume(cls, kind: type[P], session: Session, head: int) -> Fold[P]:
        """Start from the stored rows if this version of the fold made them from this log, else from zero."""
        position = tracked_position(kind, session)
        return cls(kind) if position is None or position > head else cls(kind, StoredRows(session), position)

    @property
    def worth_saving(self) -> bool:
        return self.applied > 0 or self.position - self.started_at >= MAX_LAG

    def advance(self, log: LocalNotificationLog, through: int, max_events: int | None = None) -> None:
        """Fold the events up to position `through`, or refuse if there are more than `max_events`."""
        apply, decoder, size = self.projection.apply, topics.decoder, log.section_size
        start, wanted = self.position + 1, [kind.topic for kind in self.kind.folds]
        while start <= through:
            page = log.select(start, size, min(start + size - 1, through), wanted)
            start, size = start + size, min(size, DENSE_PAGE) if len(page) > size // 2 else log.section_size
            self.applied += len(page)
            if max_events is not None and self.applied > max_events:
                name = self.kind.__name__
                message = f"The projection {name} is too far behind to catch up in the time allowed."
                raise Refusal(Code.PROJECTION_BEHIND, message, "Run `remit sweep`.", projection=name)
            for each in page:
                try:  # `topics.decode` is spelled out, since a rebuild spends most of its time in this loop.
                    event = decoder(each.topic).decode(each.state)
                except (msgspec.DecodeError, UnicodeDecodeError) as error:
                    raise topics.unreadable(each.id, each.topic, error) from None
                apply(event, each.id)
        self.position = through

    def changes(self) -> Iterator[tuple[str, str, str, bytes]]:
        """The table, key, order and body of each row that this fold put. In key order, they are quickest to insert."""
        for rows in self.projection.tables:
            for row_key in sorted(rows.changed):
                if (row := rows.changed[row_key]) is not None:
                    yield rows.table.name, row_key, rows.table.order(row_key, row), msgspec.json.encode(row)

    def save(self, session: Session) -> None:
        if self.stored is None:
            session.execute("DELETE FROM remit_rows WHERE name > ? AND name < ?", tables_of(self.kind))
        tables = self.projection.tables
        if gone := [(rows.table.name, key) for rows in tables for key, row in rows.changed.items() if row is None]:
            session.executemany("DELETE FROM remit_rows WHERE name = ? AND key = ?", gone)
        session.executemany(
            "INSERT INTO remit_rows (name, key, ordering, body) VALUES (?, ?, ?, ?)"
            " ON CONFLICT (name, key) DO UPDATE SET ordering = excluded.ordering, body = excluded.body",
            self.changes(),
        )
        session.execute(
            "INSERT INTO remit_tracking (projection, version, position) VALUES (?, ?, ?)"
            " ON CONFLICT (projection) DO UPDATE SET version = excluded.version, position = excluded.position",
            (self.kind.__name__, self.kind.version, self.position),
        )


def tracked_position(kind: type[Projection], session: Session) -> int | None:
    """How far the stored rows are folded, if this version of the fold made them."""
    query = "SELECT position FROM remit_tracking WHERE projection = ? AND version = ?"
    found = session.execute(query, (kind.__name__, kind.version)).fetchone()
    return found[0] if found and isinstance(found[0], int) and found[0] >= 0 else None


def require_whole(session: Session, head: int) -> None:
    """Refuse a log that was cut short. Its chain still verifies, but its projections remember how long it was."""
    if ahead := session.execute("SELECT position FROM remit_tracking WHERE position > ?", (head,)).fetchall():
        raise Refusal(
            Code.LOG_DAMAGED,
            f"The log ends at position {head}, but a projection has seen {ahead[0][0]} events.",
            "Import an export into an empty home or, to go on from the shorter log, run `remit log rebuild`.",
            position=head + 1,
        )


def tables_of(kind: type[Projection]) -> tuple[str, str]:
    """Bounds around the name of every table that any version of a projection had: "/" follows "." in byte order."""
    return f"{kind.__name__}.", f"{kind.__name__}/"


def forget_projections(session: Session) -> None:
    session.execute("DELETE FROM remit_rows")
    session.execute("DELETE FROM remit_tracking")


def drift_of(kind: type[Projection], recorder: ChainRecorder) -> Iterator[Drift]:
    """The stored rows that differ. Those of another version, or of no tracked position, are never read or wrong."""
    from remit.service.ports.log import Drift  # A hook needs nothing else of the ports.

    session, head = recorder.session, recorder.head.position
    position = tracked_position(kind, session)
    if position is None:
        return
    if position > head:
        yield Drift(kind.__name__, "position", str(position), str(head))
    fold = Fold(kind)
    fold.advance(recorder.notification_log(), min(position, head))
    folded = {(table, key): (order, body) for table, key, order, body in fold.changes()}
    row_types = {rows.table.name: rows.table.row for rows in fold.projection.tables}
    query = "SELECT name, key, ordering, body FROM remit_rows WHERE name > ? AND name < ?"
    for table, key, order, body in session.execute(query, tables_of(kind)):
        expected = folded.pop((table, key), None)
        if expected is None or expected[0] != order or not _same(row_types[table], body, expected[1]):
            yield Drift(table, key, _text(body), _text(expected[1]) if expected else None)
    for (table, key), (_, body) in folded.items():
        yield Drift(table, key, None, _text(body))


def _same(row_type: type, stored: bytes, folded: bytes) -> bool:
    """Compare two rows by value, since one that was stored and read again can be spelled otherwise, as 0.0 for 0."""
    if stored == folded:
        return True
    try:
        return bool(msgspec.json.decode(stored, type=row_type) == msgspec.json.decode(folded, type=row_type))
    except (msgspec.DecodeError, TypeError, UnicodeDecodeError):
        return False


def _text(body: object) -> str:
    return body.decode(errors="replace") if isinstance(body, bytes) else str(body)
