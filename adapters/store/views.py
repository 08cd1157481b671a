"""The log as it is, as it was, and as a command is changing it."""

import os
import time
from bisect import bisect_right
from typing import Any

import msgspec

from remit.adapters.store.application import ChainApplication
from remit.adapters.store.folding import Folding
from remit.adapters.store.recorder import Session
from remit.domain import topics
from remit.domain.events import Event
from remit.domain.instants import Instant, from_epoch, plus
from remit.domain.log.chain import EMPTY, Entry, Head, broken
from remit.domain.log.events import FORMAT, LogCreated
from remit.domain.refusals import Code, Refusal
from remit.projections.projection import P, Projection

_TIME = msgspec.json.Decoder(Event)


class LiveView:
    def __init__(self, application: ChainApplication, session: Session, max_tail: int | None = None) -> None:
        self._application = application
        self._recorder = application.recorder
        self._session = session
        self._max_tail = max_tail
        self._foldings: dict[type[Projection], Folding[Any]] = {}
        last = self._recorder.last(session)
        self.head = Head(last.position, last.hash) if last else EMPTY
        self.now = from_epoch(time.time())
        if last:
            self.now = max(self.now, _time_of(last))

    @property
    def present(self) -> "LiveView":
        return self

    def of(self, kind: type[P]) -> P:
        if kind not in self._foldings:
            folding = self._start(kind)
            folding.advance(self._recorder, self._session, self.head.position, self._max_tail)
            self._foldings[kind] = folding
        projection: P = self._foldings[kind].projection
        return projection

    def events(self, stream: str) -> list[Event]:
        clauses = "WHERE originator_id = ? AND rowid <= ? ORDER BY originator_version"
        entries = self._recorder.select(self._session, clauses, (stream, self.head.position))
        return [topics.decode(entry.position, entry.topic, entry.payload) for entry in entries]

    def event(self, position: int) -> Event:
        entry = self._entry(position)
        return topics.decode(position, entry.topic, entry.payload)

    def unsaved(self) -> list[Folding[Any]]:
        return [folding for folding in self._foldings.values() if folding.worth_saving]

    def _start(self, kind: type[P]) -> Folding[P]:
        return Folding.resume(kind, self._session, self.head.position)

    def _entry(self, position: int) -> Entry:
        entry = self._recorder.entry(self._session, position)
        if entry is None:
            raise broken(position, "the event is missing")
        return entry

    def _position_at(self, moment: Instant) -> int:
        """Event time never decreases, so the log is its own index by time."""
        return bisect_right(range(1, self.head.position + 1), moment, key=lambda p: _time_of(self._entry(p)))


class PastView(LiveView):
    """Folds in memory, and leaves the stored projections alone."""

    def __init__(self, present: LiveView, at: int | Instant) -> None:
        super().__init__(present._application, present._session)
        self._present = present
        position = at if isinstance(at, int) else self._position_at(at)
        if position > self.head.position:
            message = f"The log ends at position {self.head.position}."
            raise Refusal(Code.INVALID_INPUT, message, "Give an earlier position, or a time.", at=at)
        entry = self._entry(position) if position else None
        self.head = Head(entry.position, entry.hash) if entry else EMPTY
        if not isinstance(at, int):
            self.now = at
        elif entry:
            self.now = _time_of(entry)

    @property
    def present(self) -> LiveView:
        return self._present

    def _start(self, kind: type[P]) -> Folding[P]:
        start = self._position_at(plus(self.now, -kind.window_s)) if kind.window_s else 0
        return Folding(kind, position=start)


class LiveTransaction(LiveView):
    def append(self, *events: Event) -> None:
        if events and self.head == EMPTY:
            events = (LogCreated(f"log_{os.urandom(6).hex()}", FORMAT, at=self.now), *events)
        for event in events:
            if event.at != self.now:
                raise ValueError(f"{event.topic} must be stamped with its transaction's time")
            self._application.record(self._session, self.head, event)
            self.head = self._recorder.head(self._session)
            for kind, folding in self._foldings.items():
                if isinstance(event, kind.folds):
                    folding.apply(event, self.head.position)
                folding.position = self.head.position


def _time_of(entry: Entry) -> Instant:
    try:
        return _TIME.decode(entry.payload).at
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise broken(entry.position, "the event has no readable time") from None
