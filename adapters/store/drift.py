"""Comparing a stored projection with a fold from zero."""

from collections.abc import Iterator

import msgspec

from remit.adapters.store.folding import Folding, tables_of, tracked_position
from remit.adapters.store.recorder import ChainRecorder, Session
from remit.projections.projection import Projection
from remit.service.ports.log import Drift


def drift_of(kind: type[Projection], recorder: ChainRecorder, session: Session, head: int) -> Iterator[Drift]:
    """Rows of another version, or of no tracked position, are never read, so they cannot be wrong."""
    position = tracked_position(kind, session)
    if position is None:
        return
    if position > head:
        yield Drift(kind.__name__, "position", str(position), str(head))
    folding = Folding(kind)
    folding.advance(recorder, session, min(position, head))
    folded = {(table, key): (order, body) for table, key, order, body in folding.changes()}
    row_types = {rows.table.name: rows.table.row for rows in folding.projection.tables}
    query = "SELECT name, key, ordering, body FROM remit_rows WHERE name > ? AND name < ?"
    for table, key, order, body in session.execute(query, tables_of(kind)):
        expected = folded.pop((table, key), None)
        if expected is None or expected[0] != order or not _same(row_types[table], body, expected[1]):
            yield Drift(table, key, _text(body), _text(expected[1]) if expected else None)
    for (table, key), (_, body) in folded.items():
        yield Drift(table, key, None, _text(body))


def _same(row_type: type, stored: bytes, folded: bytes) -> bool:
    """A row that was stored and read again on the way can be spelled another way, as 0.0 for 0."""
    if stored == folded:
        return True
    try:
        return bool(msgspec.json.decode(stored, type=row_type) == msgspec.json.decode(folded, type=row_type))
    except (msgspec.DecodeError, TypeError, UnicodeDecodeError):
        return False


def _text(body: object) -> str:
    return body.decode(errors="replace") if isinstance(body, bytes) else str(body)
