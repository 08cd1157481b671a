"""One chain of hashes through every event."""

from collections.abc import Iterable, Iterator
from hashlib import sha256

import msgspec

from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value

ERASED = "log.erased"


class Head(Value, frozen=True):
    """A place in the chain. Kept elsewhere, it shows a log that was cut short or rewritten."""

    position: int
    hash: str


EMPTY = Head(0, "0" * 64)


class Entry(Value, frozen=True, gc=False):
    """An event as it is stored."""

    position: int
    stream: str
    version: int
    topic: str
    payload: bytes
    hash: str
    digest: str | None = None
    """Only once a text was erased from it: the digest of the payload as it was written."""


class Blanked(Value, frozen=True, gc=False):
    """An event that an erasure changed, and the digest of its new payload."""

    position: int
    digest: str


class _Erasure(Value, frozen=True):
    blanked: tuple[Blanked, ...]


def digest_of(payload: bytes) -> str:
    return sha256(payload).hexdigest()


def link(previous: str, position: int, stream: str, version: int, topic: str, digest: str) -> str:
    """Hash one event. The payload enters by its digest, so that a secret can be erased with the chain intact."""
    return sha256(f"{previous}\n{position}\n{stream}\n{version}\n{topic}\n{digest}".encode()).hexdigest()


def follows(previous: str, entry: Entry) -> bool:
    digest = entry.digest or sha256(entry.payload).hexdigest()
    return entry.hash == link(previous, entry.position, entry.stream, entry.version, entry.topic, digest)


def broken(position: int, cause: str, **evidence: object) -> Refusal:
    return Refusal(
        Code.CHAIN_BROKEN,
        f"The chain breaks at position {position}: {cause}.",
        "Keep this log as it is, and restore an export that verifies into an empty home.",
        position=position,
        **evidence,
    )


def checked(entries: Iterable[Entry], witnesses: Iterable[Head] = (), after: Head = EMPTY) -> Iterator[Entry]:
    """Pass on each entry once it is proven to follow the one before, and to agree with every witness.

    An erased payload is vouched for by a later event, so nothing is proven until the last entry has passed.
    The first entry follows `after`, which is taken on trust.
    """
    awaited = sorted({head for head in witnesses if head != EMPTY}, key=lambda head: -head.position)
    position, previous = after.position, after.hash
    erased: dict[int, str] = {}
    stamped: dict[int, str] = {}
    for entry in entries:
        position += 1
        if entry.position != position:
            raise broken(position, f"event {entry.position} stands in its place")
        if not follows(previous, entry):
            raise broken(position, "the event does not match its hash")
        previous = entry.hash
        while awaited and awaited[-1].position <= position:
            if (witness := awaited.pop()).hash != previous:
                raise broken(witness.position, "the log was rewritten since that head", expected=witness.hash)
        if entry.digest:
            erased[position] = digest_of(entry.payload)
        elif entry.topic == ERASED:
            stamped.update((b.position, b.digest) for b in _blanked_by(entry) if after.position < b.position < position)
        yield entry
    if unmatched := erased.items() ^ stamped.items():
        raise broken(min(unmatched)[0], "the event is not as the owner's erasures left it")
    if awaited:
        raise broken(position + 1, f"the log ends before the head at {awaited[0].position}")


def _blanked_by(entry: Entry) -> tuple[Blanked, ...]:
    try:
        return msgspec.json.decode(entry.payload, type=_Erasure).blanked
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise broken(entry.position, "the erasure is unreadable") from None
