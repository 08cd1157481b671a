"""Erasing a secret from the log: finding the events that hold it, and deciding the event that vouches for them."""

from collections.abc import Iterable
from functools import lru_cache

from msgspec import DecodeError, json

from remit.domain.chain import ERASED, Blanked, Entry, digest_of
from remit.domain.instants import Instant
from remit.domain.log.blanking import Blanking, is_erasable, may_be_blanked
from remit.domain.log.events import Erased, subject_of
from remit.domain.log.export import understood
from remit.domain.log.occurrences import Occurrences
from remit.domain.log.secret import Secret
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp
from remit.domain.values import texts

_STRINGS_KEPT = 4_096
"""Events repeat nearly all of their strings, so the verdicts on this many are remembered."""


class SecretSearch:
    """Finds the events that hold a secret, and makes the new payload of each."""

    def __init__(self, secret: Secret) -> None:
        self.secret = secret
        self.payloads: dict[int, bytes] = {}
        self.places = Occurrences()
        self.kept = Occurrences()
        """Where it stands in a field that cannot be changed."""
        self._last_stamped = 0
        self._is_suspect = lru_cache(_STRINGS_KEPT)(self._judge)

    def through(self, entries: Iterable[Entry]) -> "SecretSearch":
        for entry in entries:
            if any(map(self._is_suspect, _strings(entry.payload))):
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
        # A stamped event verifies after an erasure only if the erasure was signed for it too.
        if self.subject(stamp.seen.position) != subject or self._last_stamped > stamp.seen.position:
            raise _stale()
        return Erased(self._blanked(), stamp, at=at) if self.payloads else None

    def _blanked(self) -> tuple[Blanked, ...]:
        return tuple(Blanked(position, digest_of(new)) for position, new in self.payloads.items())

    def _judge(self, string: bytes) -> bool:
        try:
            return may_be_blanked(self.secret, json.decode(b'"%b"' % string))
        except (DecodeError, UnicodeDecodeError):
            return True  # Reading its event then names the damage.

    def _visit(self, entry: Entry) -> None:
        event = understood(entry)
        blanking, found_before = Blanking(self.secret, event), self.places.count
        for field, text in texts(event):
            if is_erasable(field, text):
                self.places.add(entry.topic, field, text, blanking.spans(field, text), entry.position)
            else:
                self.kept.add(entry.topic, field, text, self.secret.whole_spans(text), entry.position)
        if self.places.count > found_before:
            self.payloads[entry.position] = json.encode(blanking.result())
            if getattr(event, "stamp", None):
                self._last_stamped = entry.position


def _strings(payload: bytes) -> list[bytes]:
    """Every string in a JSON text, still escaped. Once escapes are spelled as numbers, each quote is a delimiter."""
    if b"\\" in payload:
        payload = payload.replace(rb"\\", rb"\u005c").replace(rb"\"", rb"\u0022")
    return payload.split(b'"')[1::2]


def _stale() -> Refusal:
    message = "The events that hold this text are not those that the page showed."
    return Refusal(Code.STALE_HEAD, message, "Look for the text again.")
