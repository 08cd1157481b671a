"""The closed table from a stored topic to its event. Nothing that is stored can name a module."""

from functools import cache
from importlib import import_module

import msgspec

from remit.domain.events import Event
from remit.domain.refusals import Code, Refusal

# A family's module is imported when its first event is read, so a command pays only for what it folds.
FAMILIES = {
    "attempt": "remit.domain.attempts.events",
    "block": "remit.domain.blocks.events",
    "brain": "remit.domain.brains.events",
    "claim": "remit.domain.memory.events",
    "delegation": "remit.domain.delegation.events",
    "feedback": "remit.domain.feedback.events",
    "home": "remit.domain.home",
    "landing": "remit.domain.landing.events",
    "lines": "remit.domain.lines.events",
    "log": "remit.domain.log.events",
    "mission": "remit.domain.missions.events",
    "passkey": "remit.domain.passkeys.events",
    "plan": "remit.domain.plans.events",
    "presence": "remit.domain.presences.events",
    "proof": "remit.domain.proofs.events",
    "push": "remit.domain.pushes.events",
    "ranking": "remit.domain.ranking.events",
    "report": "remit.domain.reports.events",
    "run": "remit.domain.runs.events",
    "runner": "remit.domain.runners.events",
    "session": "remit.domain.sessions.events",
    "sweep": "remit.domain.sweep.events",
    "tidy": "remit.domain.tidying.events",
    "usage": "remit.domain.usage.events",
}


def events_of(family: str) -> dict[str, type[Event]]:
    members = vars(import_module(FAMILIES[family])).values()
    kinds = (member for member in members if isinstance(member, type) and issubclass(member, Event))
    return {kind.topic: kind for kind in kinds if getattr(kind, "topic", "").startswith(f"{family}.")}


@cache
def decoder(topic: str) -> msgspec.json.Decoder[Event]:
    family = topic.partition(".")[0]
    kind = events_of(family).get(topic) if family in FAMILIES else None
    if kind is None:
        raise Refusal(
            Code.UNKNOWN_TOPIC,
            f"The log holds the topic {topic!r}, which this Remit does not know.",
            "Upgrade Remit to the version that wrote the log.",
            topic=topic,
        )
    return msgspec.json.Decoder(kind)


def decode(position: int, topic: str, payload: bytes) -> Event:
    try:
        return decoder(topic).decode(payload)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise unreadable(position, topic, error) from None


def unreadable(position: int, topic: str, cause: Exception) -> Refusal:
    message = f"Event {position} is not a readable {topic}: {cause}."
    next_move = "Run `remit log verify`, and restore the log from an export."
    return Refusal(Code.LOG_DAMAGED, message, next_move, position=position, topic=topic)
