"""The log as it is, as it was, and as a command is changing it."""

import os
import time
from bisect import bisect_right
from collections.abc import Mapping
from typing import Any, cast

import msgspec
from eventsourcing.persistence import EventStore

from remit.adapters.store.database import Database
from remit.adapters.store.folds import Fold, forget_projections, require_whole
from remit.adapters.store.recorder import ChainRecorder, EventMapper, VersionedEvent, head_of
from remit.domain import topics
from remit.domain.chain import Entry, Head, broken
from remit.domain.events import Event
from remit.domain.instants import Instant, from_epoch, plus
from remit.domain.log.events import FORMAT, Erased, declare_format
from remit.domain.refusals import Code, Refusal
from remit.projections.projection import P, Projection

_TIME = msgspec.json.Decoder(Event)
_MAPPER = EventMapper()
MAX_STREAMS_KEPT = 256
"""A page asks several times for the stream of each mission that it shows. A pass over all keeps no more than these."""


class LiveView:
    def __init__(self, recorder: ChainRecorder, last: Entry | None, max_tail: int | None = None) -> None:
        self._recorder = recorder
        recorder.head = head_of(last)
        self.event_store: EventStore[Any] = EventStore(_MAPPER, recorder)
        self.notification_log = recorder.notification_log()
        self._max_tail = max_tail
        self._folds: dict[type[Projection], Fold[Any]] = {}
        self._streams: dict[str, list[Event]] = {}
        self.now = from_epoch(time.time())
        if last:
            self.now = max(self.now, _time_of(last))

    @property
    def head(self) -> Head:
        return self._recorder.head

    @property
    def present(self) -> "LiveView":
        return self

    def of(self, kind: type[P]) -> P:
        if kind not in self._folds:
            fold = self._start(kind)
            fold.advance(self.notification_log, self.head.position, self._max_tail)
            self._folds[kind] = fold
        projection: P = self._folds[kind].projection
        return projection

    def events(self, stream: str) -> list[Event]:
        if stream not in self._streams:
            if len(self._streams) == MAX_STREAMS_KEPT:
                self._streams.clear()
            self._streams[stream] = [cast(VersionedEvent, each).event for each in self.event_store.get(stream)]
        return list(self._streams[stream])

    def event(self, position: int) -> Event:
        entry = self._recorder.entry(position)
        return topics.decode(position, entry.topic, entry.payload)

    def unsaved(self) -> list[Fold[Any]]:
        return [fold for fold in self._folds.values() if fold.worth_saving]

    def _start(self, kind: type[P]) -> Fold[P]:
        return Fold.resume(kind, self._recorder.session, self.head.position)

    def _position_at(self, moment: Instant) -> int:
        """Find the last position at or before `moment` by bisection, since event time never decreases."""
        positions = range(1, self.head.position + 1)
        return bisect_right(positions, moment, key=lambda at: _time_of(self._recorder.entry(at)))


class PastView(LiveView):
    """Folds in memory, and never changes the stored projections."""

    def __init__(self, present: LiveView, at: int | Instant) -> None:
        position = at if isinstance(at, int) else present._position_at(at)
        if not 0 <= position <= present.head.position:
            message = f"The log ends at position {present.head.position}."
            raise Refusal(Code.INVALID_INPUT, message, "Give an earlier position, or a time.", at=str(at))
        last = present._recorder.entry(position) if position else None
        super().__init__(ChainRecorder(present._recorder.session), last)
        self._present = present
        if not isinstance(at, int):
            self.now = at
        elif present.head.position:  # Position 0 is the moment at which the log begins.
            self.now = _time_of(last or present._recorder.entry(1))

    @property
    def present(self) -> LiveView:
        return self._present

    def _start(self, kind: type[P]) -> Fold[P]:
        if kind.window_s and self.head.position:
            return Fold(kind, position=self._position_at(plus(self.now, -kind.window_s)))
        fold = self._present._start(kind)
        if self._recorder.has_any([each.topic for each in kind.folds], self.head.position, fold.position):
            return Fold(kind)  # The stored rows know of something that had yet to happen.
        return fold


class LiveTransaction(LiveView):
    def __init__(self, recorder: ChainRecorder, database: Database, max_tail: int | None = None) -> None:
        super().__init__(recorder, recorder.checked_last(), max_tail)
        require_whole(recorder.session, recorder.head.position)
        self._database = database
        self._declared = self.head.position > 0 and database.format(recorder.session) == FORMAT
        self._began = self.head
        self.appended: list[Event] = []

    def append(self, *events: Event) -> None:
        self.appended += events
        if events and not self._declared:  # A command that appends nothing neither creates nor upgrades a log.
            events = (*declare_format(self._recorder.last_declaration(), _new_log_id, self.now), *events)
            self._database.mark_format(self._recorder.session, FORMAT)
            self._declared = True
        for event in events:
            if event.at != self.now:
                raise ValueError(f"{event.topic} must be stamped with its transaction's time")
            versioned: Any = VersionedEvent(event.stream, self._recorder.next_version(event.stream), event)
            stored = self.event_store.put([versioned])[0].notification
            self._streams.pop(event.stream, None)
            # It is folded as later readers will decode it. If they could not, this fails the whole transaction.
            read_back = msgspec.json.decode(stored.state, type=type(event))
            for kind, fold in self._folds.items():
                if isinstance(event, kind.folds):
                    fold.projection.apply(read_back, stored.id)
                    fold.applied += 1
                fold.position = stored.id

    def has_stored(self, lost: "LiveTransaction") -> bool:
        """Say whether the commit of a transaction that lost its connection went through."""
        return self._recorder.has(lost.head)

    def make_good(self, lost: "LiveTransaction") -> None:
        """Append the events of a transaction that lost its connection, unless its commit went through.

        It no longer holds the lock, so its decision stands only if none of its streams has moved on.
        """
        if self.has_stored(lost):
            return
        streams = {event.stream for event in lost.appended}
        since = self._recorder.between(lost._began.position, self.head.position)
        if not self._recorder.has(lost._began) or any(entry.stream in streams for entry in since):
            message = "The connection to PostgreSQL was lost, and what this step rested on has changed since."
            raise Refusal(Code.STORE_UNAVAILABLE, message, "Nothing of the step was stored. Try again.")
        self.append(*(msgspec.structs.replace(event, at=self.now) for event in lost.appended))

    def overwrite(self, payloads: Mapping[int, bytes], erased: Erased) -> None:
        for position, payload in payloads.items():
            self._recorder.replace_payload(position, payload)
        forget_projections(self._recorder.session)
        self._folds.clear()
        self._streams.clear()
        self.append(erased)


def _new_log_id() -> str:
    return f"log_{os.urandom(6).hex()}"


def _time_of(entry: Entry) -> Instant:
    try:
        return _TIME.decode(entry.payload).at
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise broken(entry.position, "the event has no readable time") from None
