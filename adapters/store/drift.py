"""Comparing a stored projection with a fold from zero."""

from collections.abc import Iterator

import msgspec

from remit.adapters.store.folds import Fold, tables_of, tracked_position
from remit.adapters.store.recorder import ChainRecorder
from remit.projections.projection import Projection
from remit.service.ports.log import Drift


def drift_of(kind: type[Projection], recorder: ChainRecorder) -> Iterator[Drift]:
    """The stored rows that differ. Those of another version, or of no tracked position, are never read or wrong."""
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
