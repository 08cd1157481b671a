"""The `Log` port over a recorder."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

from remit.adapters.store.application import ChainApplication
from remit.adapters.store.folding import Folding, tracked_position
from remit.adapters.store.recorder import PAGE, ChainRecorder, Session
from remit.adapters.store.views import LiveTransaction, LiveView, PastView
from remit.domain import topics
from remit.domain.log.chain import EMPTY, Entry
from remit.domain.refusals import Code, Refusal
from remit.projections.projection import Projection
from remit.service.ports.log import At, Drift, Transaction, View


class StoredLog:
    def __init__(self, recorder: ChainRecorder, max_tail: int | None = None) -> None:
        """`max_tail` bounds the events that one projection may fold to catch up, for a caller that cannot wait."""
        self._application = ChainApplication(recorder)
        self._recorder = recorder
        self._max_tail = max_tail

    @contextmanager
    def read(self, at: At = None) -> Iterator[View]:
        with self._recorder.reading() as session:
            view = LiveView(self._application, session, self._max_tail)
            yield view if at is None else PastView(view, at)
        # Saving only spares the next reader the same fold, so a read neither waits for it nor fails by it.
        if unsaved := view.unsaved():
            with suppress(Refusal, OSError):
                self._save(unsaved, wait_s=0)

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        with self._recorder.writing() as session:
            transaction = LiveTransaction(self._application, session, self._max_tail)
            yield transaction
            for folding in transaction.unsaved():
                folding.save(session)

    def entries(self, through: int | None = None) -> Iterator[Entry]:
        with self._recorder.reading() as session:
            after, last = -(2**62), 2**62 if through is None else through
            clauses = f"WHERE rowid > ? AND rowid <= ? ORDER BY rowid LIMIT {PAGE}"
            while True:
                entry = None
                for entry in self._recorder.select(session, clauses, (after, last)):
                    yield entry
                if entry is None:
                    return
                after = entry.position

    def latest(self, limit: int, through: int, topic: str | None = None, stream: str | None = None) -> list[Entry]:
        conditions: list[str] = ["rowid <= ?"]
        parameters: list[object] = [through]
        if topic:
            names = list(topics.events_of(topic)) if topic in topics.FAMILIES else [topic]
            conditions.append(f"topic IN ({', '.join('?' * len(names))})")
            parameters += names
        if stream:
            conditions.append("originator_id = ?")
            parameters.append(stream)
        clauses = f"WHERE {' AND '.join(conditions)} ORDER BY rowid DESC LIMIT ?"
        with self._recorder.reading() as session:
            return list(self._recorder.select(session, clauses, (*parameters, limit)))[::-1]

    def restore(self, entries: Iterable[Entry]) -> None:
        with self._recorder.writing() as session:
            if (head := self._recorder.head(session)) != EMPTY:
                next_move = "Set REMIT_HOME to a new folder, and import there."
                raise Refusal(Code.LOG_NOT_EMPTY, "This home already has a log.", next_move, events=head.position)
            remaining = iter(entries)
            while batch := list(islice(remaining, 500)):
                self._recorder.insert_entries(session, batch)
            session.execute("DELETE FROM remit_tracking")

    def catch_up(self, *, from_zero: bool = False) -> Sequence[str]:
        kinds = _every_projection()
        for kind in kinds:
            with self._recorder.reading() as session:
                head = self._recorder.head(session).position
                folding = Folding(kind) if from_zero else Folding.resume(kind, session, head)
                folding.advance(self._recorder, session, head)
            if from_zero or folding.worth_saving:
                self._save([folding])
        return [kind.__name__ for kind in kinds]

    def drift(self) -> list[Drift]:
        with self._recorder.reading() as session:
            return [drift for kind in _every_projection() for drift in self._drift(kind, session)]

    def close(self) -> None:
        self._recorder.close()

    def _save(self, foldings: Iterable[Folding[Any]], wait_s: float | None = None) -> None:
        """Take the lock only now, for the events that came meanwhile and the swap."""
        with self._recorder.writing(wait_s) as session:
            head = self._recorder.head(session).position
            for folding in foldings:
                if folding.stored:
                    if tracked_position(type(folding.projection), session) != folding.started_at:
                        continue  # Another process has saved the same work.
                    folding.stored.session = session
                folding.advance(self._recorder, session, head)
                folding.save(session)

    def _drift(self, kind: type[Projection], session: Session) -> Iterator[Drift]:
        """Rows of another version, or of no tracked position, are never read, so they cannot be wrong."""
        position = tracked_position(kind, session)
        if position is None:
            return
        folding = Folding(kind)
        folding.advance(self._recorder, session, position)
        folded = {(table, key): (order, body) for table, key, order, body in folding.changes()}
        query = "SELECT name, key, ordering, body FROM remit_rows WHERE name > ? AND name < ?"
        for table, key, order, body in session.execute(query, (f"{kind.__name__}.", f"{kind.__name__}/")):
            if (expected := folded.pop((table, key), None)) != (order, body):
                yield Drift(table, key, _text(body), _text(expected[1]) if expected else None)
        for (table, key), (_, body) in folded.items():
            yield Drift(table, key, None, _text(body))


def _every_projection() -> list[type[Projection]]:
    from remit.projections.registry import every_projection

    return every_projection()


def _text(body: object) -> str:
    return body.decode(errors="replace") if isinstance(body, bytes) else str(body)
