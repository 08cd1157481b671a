"""The library's application, bound to Remit's events and to a recorder that chains them."""

from typing import Any, NamedTuple

import msgspec
from eventsourcing.application import Application
from eventsourcing.persistence import Mapper, StoredEvent
from eventsourcing.utils import Environment, EnvType

from remit.adapters.store.recorder import ChainRecorder, Tip
from remit.domain import topics
from remit.domain.events import Event


class Versioned(NamedTuple):
    """An event with its place in its stream, which is what the library calls a domain event."""

    originator_id: str
    originator_version: int
    event: Event


class EventMapper(Mapper[str]):
    """Stores a Struct under its topic. The stock mapper would import whatever module a stored topic names."""

    def to_stored_event(self, domain_event: Any) -> StoredEvent:
        stream, version, event = domain_event
        return StoredEvent(stream, version, event.topic, msgspec.json.encode(event))

    def to_domain_event(self, stored_event: StoredEvent) -> Any:
        event = topics.decoder(stored_event.topic).decode(stored_event.state)
        return Versioned(str(stored_event.originator_id), stored_event.originator_version, event)


class ChainApplication(Application[str]):
    recorder: ChainRecorder

    def __init__(self, recorder: ChainRecorder) -> None:
        self.recorder = recorder
        super().__init__()

    def construct_env(self, name: str, env: EnvType | None = None) -> Environment:
        """Empty, so that a stray `PERSISTENCE_MODULE` or `CIPHER_KEY` cannot redirect or encrypt the log."""
        return Environment(name, {})

    def construct_mapper(self) -> Mapper[str]:
        return EventMapper(self.construct_transcoder())

    def construct_recorder(self) -> ChainRecorder:
        return self.recorder

    def record(self, tip: Tip, event: Event) -> Event:
        """Append one event to its stream, whose unique version is the library's optimistic check.

        It returns the event as later readers will decode it. One that they could not would break the log for good.
        """
        versioned: Any = Versioned(event.stream, self.recorder.version(tip.session, event.stream) + 1, event)
        stored = self.mapper.to_stored_event(versioned)
        read_back = msgspec.json.decode(stored.state, type=type(event))
        self.recorder.insert_events([stored], tip=tip)
        return read_back
