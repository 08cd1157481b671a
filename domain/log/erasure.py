"""Blanking a secret in an event's free text, and in nothing that a decision or a signature rests on."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec import Struct, json
from msgspec.structs import replace

from remit.domain.chain import ERASED, Blanked, Entry, digest_of
from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.log.events import Erased, subject_of
from remit.domain.log.export import understood
from remit.domain.log.secret import Secret
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp
from remit.domain.values import Value

BLANK = "[erased]"
MAX_PLACES_NAMED = 50

ECHOES = frozenset({"honest_gaps", "why"})
"""Fields that quote single words of their event's task."""
FREE_TEXT = ECHOES | {
    *("cause", "description", "deviations", "doubts", "evidence", "expected", "findings", "friction", "gist"),
    *("message", "next_move", "non_claims", "note", "output", "output_tail", "prompt_markdown", "reason", "remark"),
    *("repo", "report", "snippet", "task", "text", "theme", "title", "tool", "what"),
}
"""The names of the fields that hold prose. Any other is left as it is: ids, digests, paths, names and commands."""


class Occurrence(Value, frozen=True):
    position: int
    topic: str
    field: str


class SecretSearch:
    """Finds the events that hold a secret, and makes the new payload of each."""

    def __init__(self, secret: Secret) -> None:
        self.secret = secret
        self.payloads: dict[int, bytes] = {}
        self.places: list[Occurrence] = []
        self.kept: list[Occurrence] = []

    def through(self, entries: Iterable[Entry]) -> "SecretSearch":
        for entry in entries:
            if self.secret.may_be_in(entry.payload):
                self._visit(entry)
        return self

    def subject(self, seen: int) -> str:
        return subject_of(self._blanked(), seen)

    def erase(self, later: Iterable[Entry], subject: str, stamp: Stamp, at: Instant) -> Erased | None:
        """Decide the erasure that the page showed as `subject`, taking in the entries that came since the search."""
        for entry in later:
            if entry.topic == ERASED:  # The payloads found so far would bring back what that erasure removed.
                raise _stale()
            self.through([entry])
        if self.subject(stamp.seen.position) != subject:
            raise _stale()
        return Erased(self._blanked(), stamp, at=at) if self.payloads else None

    def _blanked(self) -> tuple[Blanked, ...]:
        return tuple(Blanked(position, digest_of(new)) for position, new in self.payloads.items())

    def _visit(self, entry: Entry) -> None:
        event = understood(entry)
        blanked = without(self.secret, event)
        if blanked != event:
            self.payloads[entry.position] = json.encode(blanked)
        pairs = list(zip(texts(event), texts(blanked), strict=True))
        changed = [field for (field, old), (_, new) in pairs if old != new]
        left = [field for (field, old), (_, new) in pairs if old == new and self.secret.stands_in(old)]
        for places, fields in ((self.places, changed), (self.kept, left)):
            places += [Occurrence(entry.position, entry.topic, field) for field in dict.fromkeys(fields)]
            del places[MAX_PLACES_NAMED:]


def without(secret: Secret, event: Event) -> Event:
    """`event` with the secret blanked. It equals `event` if none of its free text held it."""

    def blank(field: str, text: str) -> str:
        for start, stop in reversed(secret.spans(text, is_tail=field.endswith("_tail"))):
            text = text[:start] + BLANK + text[stop:]
        return text

    blanked: Event = _rewritten(event, "", blank)
    words = {word for field, text in texts(blanked) if field in ECHOES for word in secret.words_in(text)}
    if blanked == event or not words:
        return blanked
    echo = re.compile(rf"(?<![^\W_])(?:{'|'.join(words)})(?![^\W_])", re.IGNORECASE)
    quoting = ECHOES | {"prompt_markdown"}
    silenced: Event = _rewritten(blanked, "", lambda field, text: echo.sub(BLANK, text) if field in quoting else text)
    return silenced


def texts(value: object, field: str = "") -> Iterator[tuple[str, str]]:
    """Every string in a record, with the name of its field."""
    if isinstance(value, str):
        yield field, value
    elif isinstance(value, Struct):
        for name in value.__struct_fields__:
            yield from texts(getattr(value, name), name)
    elif isinstance(value, tuple | list | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from texts(item, field)


def _rewritten(value: Any, field: str, change: Callable[[str, str], str]) -> Any:
    """Apply `change` to all free text. Only a plain `str` counts: an enum may share its field's name with prose."""
    if type(value) is str:
        return change(field, value) if field in FREE_TEXT else value
    if isinstance(value, Struct) and field != "stamp":
        names = value.__struct_fields__
        return replace(value, **{name: _rewritten(getattr(value, name), name, change) for name in names})
    if isinstance(value, tuple | list):
        return type(value)(_rewritten(item, field, change) for item in value)
    return value


def _stale() -> Refusal:
    message = "The events that hold this text are not those that the page showed."
    return Refusal(Code.STALE_HEAD, message, "Look for the text again.")
