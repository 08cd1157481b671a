"""The log as it is, as it was, and as a command is changing it."""

import os
import time
from bisect import bisect_right
from collections.abc import Mapping
from typing import Any

import msgspec

from remit.adapters.store.application import ChainApplication
from remit.adapters.store.folding import Folding, forget_projections, require_whole
from remit.adapters.store.recorder import Session, Tip, head_of
from remit.domain import topics
from remit.domain.chain import EMPTY, Blanked, Entry, Head, broken, digest_of
from remit.domain.events import Event
from remit.domain.instants import Instant, from_epoch, plus
from remit.domain.log.events import FORMAT, Erased, LogCreated
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp
from remit.projections.projection import P, Projection

_TIME = msgspec.json.Decoder(Event)


class LiveView:
    def __init__(
        self, application: ChainApplication, session: Session, last: Entry | None, max_tail: int | None = None
    ) -> None:
        self._application = application
        self._recorder = application.recorder
        self._session = session
        self._max_tail = max_tail
        self._foldings: dict[type[Projection], Folding[Any]] = {}
        self._tip = Tip(session, head_of(last))
        self.now = from_epoch(time.time())
        if last:
            self.now = max(self.now, _time_of(last))

    @property
    def head(self) -> Head:
        return self._tip.head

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
        entry = self._recorder.entry(self._session, position)
        return topics.decode(position, entry.topic, entry.payload)

    def unsaved(self) -> list[Folding[Any]]:
        return [folding for folding in self._foldings.values() if folding.worth_saving]

    def _start(self, kind: type[P]) -> Folding[P]:
        return Folding.resume(kind, self._session, self.head.position)

    def _position_at(self, moment: Instant) -> int:
        """Event time never decreases, so the log is its own index by time."""
        positions = range(1, self.head.position + 1)
        return bisect_right(positions, moment, key=lambda at: _time_of(self._recorder.entry(self._session, at)))


class PastView(LiveView):
    """Folds in memory, and leaves the stored projections alone."""

    def __init__(self, present: LiveView, at: int | Instant) -> None:
        position = at if isinstance(at, int) else present._position_at(at)
        if not 0 <= position <= present.head.position:
            message = f"The log ends at position {present.head.position}."
            raise Refusal(Code.INVALID_INPUT, message, "Give an earlier position, or a time.", at=str(at))
        last = present._recorder.entry(present._session, position) if position else None
        super().__init__(present._application, present._session, last)
        self._present = present
        if not isinstance(at, int):
            self.now = at
        elif last:
            self.now = _time_of(last)

    @property
    def present(self) -> LiveView:
        return self._present

    def _start(self, kind: type[P]) -> Folding[P]:
        start = self._position_at(plus(self.now, -kind.window_s)) if kind.window_s and self.head.position else 0
        return Folding(kind, position=start)


class LiveTransaction(LiveView):
    def __init__(self, application: ChainApplication, session: Session, max_tail: int | None = None) -> None:
        super().__init__(application, session, application.recorder.sound_last(session), max_tail)
        require_whole(session, self.head.position)

    def append(self, *events: Event) -> None:
        if events and self.head == EMPTY:
            events = (LogCreated(f"log_{os.urandom(6).hex()}", FORMAT, at=self.now), *events)
        for event in events:
            if event.at != self.now:
                raise ValueError(f"{event.topic} must be stamped with its transaction's time")
            stored, position = self._application.record(self._tip, event), self.head.position
            for kind, folding in self._foldings.items():
                if isinstance(event, kind.folds):
                    folding.projection.apply(stored, position)
                    folding.applied += 1
                folding.position = position

    def erase(self, payloads: Mapping[int, bytes], stamp: Stamp) -> None:
        for position, payload in payloads.items():
            self._recorder.replace_payload(self._session, self._recorder.entry(self._session, position), payload)
        forget_projections(self._session)
        self._foldings.clear()
        blanked = tuple(Blanked(position, digest_of(payloads[position])) for position in sorted(payloads))
        self.append(Erased(blanked, stamp, at=self.now))


def _time_of(entry: Entry) -> Instant:
    try:
        return _TIME.decode(entry.payload).at
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise broken(entry.position, "the event has no readable time") from None
