"""The `Log` port over a recorder."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

from remit.adapters.store.application import ChainApplication
from remit.adapters.store.folding import Folding, forget_projections, require_whole, tracked_position
from remit.adapters.store.recorder import ChainRecorder, Session, head_of
from remit.adapters.store.views import LiveTransaction, LiveView, PastView
from remit.domain import topics
from remit.domain.chain import ERASED, Entry
from remit.domain.refusals import Code, Refusal
from remit.projections.projection import Projection
from remit.service.ports.log import At, Drift, Transaction, View

_BEYOND = 2**62
_IMPORT_BATCH = 500


class StoredLog:
    def __init__(self, recorder: ChainRecorder, max_tail: int | None = None) -> None:
        """`max_tail` bounds the events that one projection may fold to catch up, for a caller that cannot wait."""
        self._application = ChainApplication(recorder)
        self._recorder = recorder
        self._max_tail = max_tail

    @contextmanager
    def read(self, at: At = None) -> Iterator[View]:
        with self._recorder.reading() as session:
            view = LiveView(self._application, session, self._recorder.last(session), self._max_tail)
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

    def entries(self, through: int | None = None, *, after: int = -_BEYOND) -> Iterator[Entry]:
        with self._recorder.reading() as session:
            yield from self._recorder.between(session, after, _BEYOND if through is None else through)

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
            if last := self._recorder.last(session):
                next_move = "Set REMIT_HOME to a new folder, or REMIT_DATABASE_URL to a new database, and import there."
                raise Refusal(Code.LOG_NOT_EMPTY, "This home already has a log.", next_move, events=last.position)
            remaining, head = iter(entries), 0
            while batch := list(islice(remaining, _IMPORT_BATCH)):
                self._recorder.insert_entries(session, batch)
                head = batch[-1].position
            forget_projections(session)
            for kind in _every_projection():
                folding = Folding(kind)
                folding.advance(self._recorder, session, head)
                folding.save(session)

    def catch_up(self, *, from_zero: bool = False) -> Sequence[str]:
        kinds = _every_projection()
        if from_zero:
            self._clear_the_way()
        for kind in kinds:
            while not self._catch_up(kind, from_zero):
                continue
        return [kind.__name__ for kind in kinds]

    def drift(self) -> list[Drift]:
        from remit.adapters.store.drift import drift_of

        with self._recorder.reading() as session:
            self._recorder.check(session)
            head = head_of(self._recorder.last(session)).position
            return [drift for kind in _every_projection() for drift in drift_of(kind, self._recorder, session, head)]

    def scrub(self) -> list[str]:
        return self._recorder.scrub()

    def close(self) -> None:
        self._recorder.close()

    def _clear_the_way(self) -> None:
        """A rebuild must not pass over a topic that no fold knows. It does accept a log that was cut short."""
        with self._recorder.writing() as session:
            for topic in self._recorder.topics(session):
                topics.decoder(topic)
            head = head_of(self._recorder.sound_last(session)).position
            session.execute("DELETE FROM remit_tracking WHERE position > ?", (head,))

    def _catch_up(self, kind: type[Projection], from_zero: bool) -> bool:
        """Nobody watches a sweep, so a projection that proves damaged on the way is made anew."""
        with self._recorder.reading() as session:
            head = head_of(self._recorder.last(session)).position
            folding = Folding(kind) if from_zero else Folding.resume(kind, session, head)
            try:
                folding.advance(self._recorder, session, head)
            except Refusal as refusal:
                if refusal.code is not Code.PROJECTION_DAMAGED:
                    raise
                folding, from_zero = Folding(kind), True
                folding.advance(self._recorder, session, head)
        return self._save([folding]) if from_zero or folding.worth_saving else True

    def _save(self, foldings: Sequence[Folding[Any]], wait_s: float | None = None) -> bool:
        """Take the lock only now, for the events that came meanwhile and the swap. False if the work is void."""
        with self._recorder.writing(wait_s) as session:
            head = head_of(self._recorder.sound_last(session)).position
            require_whole(session, head)
            if self._erased_since(session, foldings[0].position):
                return False
            for folding in foldings:
                if folding.stored:
                    if tracked_position(folding.kind, session) != folding.started_at:
                        continue  # Another process has saved the same work.
                    folding.stored.session = session
                folding.advance(self._recorder, session, head)
                folding.save(session)
        return True

    def _erased_since(self, session: Session, position: int) -> bool:
        """What was folded before an erasure may hold the erased text."""
        query = "SELECT 1 FROM remit_events WHERE topic = ? AND rowid > ? LIMIT 1"
        return session.execute(query, (ERASED, position)).fetchone() is not None


def _every_projection() -> list[type[Projection]]:
    from remit.projections.registry import every_projection

    return every_projection()
