"""The `Log` port, on SQLite or PostgreSQL."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, Any

from remit.adapters.store.database import LIKE, LOG_FILE, Session
from remit.adapters.store.folds import Fold, drift_of, require_whole, tracked_position
from remit.adapters.store.location import Location
from remit.adapters.store.recorder import BEYOND, ChainRecorder, head_of, topic_among
from remit.adapters.store.views import LiveTransaction, LiveView, PastView
from remit.domain import topics
from remit.domain.chain import ERASED, Entry
from remit.domain.refusals import Code, Refusal
from remit.projections.projection import Projection

if TYPE_CHECKING:
    from remit.service.ports.log import At, Drift, T, Transaction, View

_MAX_PATTERN = 200


class StoredLog:
    def __init__(self, location: Location, max_tail: int | None = None) -> None:
        """`max_tail` bounds the events that one projection may fold to catch up, for a caller that cannot wait."""
        self._location = location
        self._max_tail = max_tail

    @contextmanager
    def read(self, at: At = None) -> Iterator[View]:
        with self._reading() as session:
            recorder = ChainRecorder(session)
            view = LiveView(recorder, recorder.last(), self._max_tail)
            yield view if at is None else PastView(view, at)
        # Saving only spares the next reader the same fold, so a read neither waits for it nor fails by it.
        if unsaved := view.unsaved():
            with suppress(Refusal, OSError):
                self._save(unsaved, wait_s=0)

    @contextmanager
    def transaction(self, wait_s: float | None = None) -> Iterator[Transaction]:
        with self._writing(wait_s) as session, self._transaction_in(session) as transaction:
            yield transaction

    def transact(self, step: Callable[[Transaction], T]) -> T:
        with self.transaction() as transaction:
            return step(transaction)

    def patiently(self, give_up: Callable[[], bool] = lambda: False) -> AbstractContextManager[None]:
        return nullcontext()

    def watch(self, question: Callable[[View], bool]) -> Callable[[], bool]:
        def holds() -> bool:
            with self.read() as view:
                return question(view)

        return holds

    def entries(self, through: int | None = None, *, after: int = -BEYOND) -> Iterator[Entry]:
        with self._reading() as session:
            yield from ChainRecorder(session).between(after, BEYOND if through is None else through)

    def latest(
        self,
        limit: int,
        through: int,
        topic: str | None = None,
        stream: str | None = None,
        *,
        after: int = -BEYOND,
        holding: Sequence[str] = (),
    ) -> list[Entry]:
        conditions: list[str] = ["rowid > ?", "rowid <= ?", *(LIKE for _ in holding)]
        parameters: list[object] = [after, through, *map(_pattern, holding)]
        if topic:
            names = list(topics.events_of(topic)) if topic in topics.FAMILIES else [topic]
            conditions.append(topic_among(names))
            parameters += names
        if stream:
            conditions.append("originator_id = ?")
            parameters.append(stream)
        clauses = f"WHERE {' AND '.join(conditions)} ORDER BY rowid DESC LIMIT ?"
        with self._reading() as session:
            return list(ChainRecorder(session).select(clauses, (*parameters, limit)))[::-1]

    def restore(self, entries: Iterable[Entry]) -> None:
        from remit.adapters.store import moves

        moves.restore(self._location, entries)

    def catch_up(self, *, from_zero: bool = False) -> Sequence[str]:
        kinds = _every_projection()
        if from_zero:
            self._prepare_rebuild()
        for kind in kinds:
            while not self._catch_up(kind, from_zero):
                continue
        return [kind.__name__ for kind in kinds]

    def drift(self) -> list[Drift]:
        with self._reading() as session:
            self._location.database().check(session)
            return [drift for kind in _every_projection() for drift in drift_of(kind, ChainRecorder(session))]

    def scrub(self) -> list[str]:
        unreached = self._location.database().scrub()
        if self._location.url and os.path.exists(f"{self._location.home}/{LOG_FILE}"):
            unreached.append("The SQLite log that is left in the home. `remit doctor` says whether it can go.")
        return unreached

    def close(self) -> None:
        self._location.close()

    def _reading(self) -> AbstractContextManager[Session]:
        return self._location.database().reading()

    def _writing(self, wait_s: float | None = None) -> AbstractContextManager[Session]:
        return self._location.database(to_write=True).writing(wait_s)

    @contextmanager
    def _transaction_in(self, session: Session) -> Iterator[LiveTransaction]:
        transaction = LiveTransaction(ChainRecorder(session), self._location.opened, self._max_tail)
        yield transaction
        for fold in transaction.unsaved():
            fold.save(session)

    def _prepare_rebuild(self) -> None:
        """Refuse a topic that no fold knows, which a rebuild must not pass over, and accept a log cut short."""
        with self._writing() as session:
            for topic in ChainRecorder(session).topics():
                topics.decoder(topic)
            head = head_of(ChainRecorder(session).checked_last()).position
            session.execute("DELETE FROM remit_tracking WHERE position > ?", (head,))

    def _catch_up(self, kind: type[Projection], from_zero: bool) -> bool:
        """Fold one projection with no lock, and save it. A damaged one is made anew, since nobody watches a sweep."""
        with self._reading() as session:
            recorder = ChainRecorder(session)
            log, head = recorder.notification_log(), recorder.head.position
            fold = Fold(kind) if from_zero else Fold.resume(kind, session, head)
            try:
                fold.advance(log, head)
            except Refusal as refusal:
                if refusal.code is not Code.PROJECTION_DAMAGED:
                    raise
                fold, from_zero = Fold(kind), True
                fold.advance(log, head)
        return self._save([fold]) if from_zero or fold.worth_saving else True

    def _save(self, folds: Sequence[Fold[Any]], wait_s: float | None = None) -> bool:
        """Take the lock, fold the events that came meanwhile, and store the rows. False if the work is void."""
        with self._writing(wait_s) as session:
            head = head_of(ChainRecorder(session).checked_last()).position
            require_whole(session, head)
            erasures = "SELECT 1 FROM remit_events WHERE topic = ? AND rowid > ? LIMIT 1"
            if session.execute(erasures, (ERASED, folds[0].position)).fetchone():
                return False  # What was folded before an erasure may hold the erased text.
            for fold in folds:
                if fold.stored:
                    if tracked_position(fold.kind, session) != fold.started_at:
                        continue  # Another process has saved the same work.
                    fold.stored.session = session
                fold.advance(ChainRecorder(session).notification_log(), head)
                fold.save(session)
        return True


def _pattern(text: str) -> str:
    """A pattern for `LIKE`. A wildcard stands for what JSON may escape, or SQL cannot fold: `É`, or `ss` for `ß`."""
    return re.sub(r"(?ai)(?:ss+|[^\w./ -])+", "%", f"%{text[:_MAX_PATTERN]}%")


def _every_projection() -> list[type[Projection]]:
    from remit.projections.registry import every_projection

    return every_projection()
