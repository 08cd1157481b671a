"""Checking every stamp again, offline, while the chain streams past."""

from collections import deque
from collections.abc import Iterable, Iterator

import msgspec

from remit.domain.authority import STAMPED_TOPICS, covers, wanted_by
from remit.domain.chain import Entry, broken
from remit.domain.events import Event
from remit.domain.log.events import Erased
from remit.domain.log.export import understood
from remit.domain.missions.events import LetterPosted
from remit.domain.missions.letters import Phase
from remit.domain.passkeys import keyring
from remit.domain.passkeys.events import PasskeyEvent, PasskeysForgotten
from remit.domain.passkeys.keyring import MAX_SEEN_LAG, Keyring, Loss
from remit.domain.stamps import Stamp
from remit.domain.values import Value


class StampCounts(Value, frozen=True):
    stamped_events: int
    signed: int
    passkeys_forgotten: tuple[Loss, ...]


class _Letter(Value, frozen=True):
    phase: str


class _Posting(Value, frozen=True):
    letter: _Letter
    stamp: Stamp | None = None


_POSTING = msgspec.json.Decoder(_Posting)


class StampAudit:
    def __init__(self) -> None:
        self._keyring = Keyring()
        self._hashes: deque[str] = deque(maxlen=MAX_SEEN_LAG + 1)
        self._clicks: set[int] = set()
        self._uses: set[int] = set()
        self._erased: set[int] = set()
        """Stamped events from whose commands a secret was erased. The erasure's stamp vouches for what is left."""
        self._stamped = self._signed = 0

    def watch(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """Pass on the entries of a whole log, and refuse at the first stamp that does not hold."""
        remember = self._hashes.append
        for entry in entries:
            if entry.topic in STAMPED_TOPICS and not _is_plain_letter(entry):
                self._check(entry, understood(entry))
            remember(entry.hash)
            yield entry

    def result(self) -> StampCounts:
        return StampCounts(self._stamped, self._signed, self._keyring.losses)

    def _check(self, entry: Entry, event: Event) -> None:
        position = entry.position
        stamp: Stamp | None = getattr(event, "stamp", None)
        if stamp is None:
            if isinstance(event, LetterPosted):
                raise broken(position, "a mission is landed with no stamp")
            return
        self._stamped += 1
        if not isinstance(event, PasskeysForgotten) and (flaw := keyring.flaw_in(stamp, self._keyring)):
            raise broken(position, flaw)
        if stamp.signature and (flaw := self._misuse(position, event, stamp, bool(entry.digest))):
            raise broken(position, flaw)
        if isinstance(event, PasskeyEvent):
            self._keyring = keyring.evolve(self._keyring, event, position)

    def _misuse(self, position: int, event: Event, stamp: Stamp, is_erased: bool) -> str | None:
        """Say how a true signature was copied, if it was: to another event, to a later one, or from another log."""
        self._signed += 1
        if not covers(stamp.act, event):
            if not (is_erased and covers(stamp.act, event, erased=True)):
                return "the stamp was signed for something else"
            self._erased.add(position)
        if isinstance(event, Erased) and any(stamp.seen.position < b.position in self._erased for b in event.blanked):
            return "the erasure changed a stamped command that it was not signed for"
        click = hash((stamp.act, stamp.seen, stamp.nonce))
        if (use := hash((click, event.topic, wanted_by(event)))) in self._uses:
            return "the stamp was used before"
        lag = position - stamp.seen.position
        if click not in self._clicks and not (0 < lag <= len(self._hashes) and self._hashes[-lag] == stamp.seen.hash):
            return "the stamp was signed over a head that this log never had"
        self._clicks.add(click)
        self._uses.add(use)
        return None


def _is_plain_letter(entry: Entry) -> bool:
    """Whether this is a letter that needs no stamp. Letters are many, so it decodes only two fields."""
    if entry.topic != LetterPosted.topic:
        return False
    try:
        posting = _POSTING.decode(entry.payload)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return False
    return posting.stamp is None and posting.letter.phase != Phase.LANDED
