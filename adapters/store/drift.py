"""Comparing a stored projection with a fold from zero."""

from collections.abc import Iterator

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
    query = "SELECT name, key, ordering, body FROM remit_rows WHERE name > ? AND name < ?"
    for table, key, order, body in session.execute(query, tables_of(kind)):
        if (expected := folded.pop((table, key), None)) != (order, body):
            yield Drift(table, key, _text(body), _text(expected[1]) if expected else None)
    for (table, key), (_, body) in folded.items():
        yield Drift(table, key, None, _text(body))


def _text(body: object) -> str:
    return body.decode(errors="replace") if isinstance(body, bytes) else str(body)
