"""One chain of hashes through every event."""

from collections.abc import Iterable, Iterator
from hashlib import sha256

from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value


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


def link(previous: str, position: int, stream: str, version: int, topic: str, payload: bytes) -> str:
    """The payload enters by its digest, so that a leaked secret can be erased with the chain intact."""
    digest = sha256(payload).hexdigest()
    return sha256(f"{previous}\n{position}\n{stream}\n{version}\n{topic}\n{digest}".encode()).hexdigest()


def broken(position: int, cause: str, **evidence: object) -> Refusal:
    return Refusal(
        Code.CHAIN_BROKEN,
        f"The chain breaks at position {position}: {cause}.",
        "Keep this log as it is, and restore an export that verifies into an empty home.",
        position=position,
        **evidence,
    )


def checked(entries: Iterable[Entry], witnesses: Iterable[Head] = ()) -> Iterator[Entry]:
    """Pass on each entry once it is proven to follow the one before, and to agree with every witness."""
    awaited = sorted({head for head in witnesses if head != EMPTY}, key=lambda head: -head.position)
    position, previous = EMPTY.position, EMPTY.hash
    for entry in entries:
        position += 1
        if entry.position != position:
            raise broken(position, f"event {entry.position} stands in its place")
        previous = link(previous, position, entry.stream, entry.version, entry.topic, entry.payload)
        if entry.hash != previous:
            raise broken(position, "the event does not match its hash")
        while awaited and awaited[-1].position <= position:
            if (witness := awaited.pop()).hash != previous:
                raise broken(witness.position, "the log was rewritten since that head", expected=witness.hash)
        yield entry
    if awaited:
        raise broken(position + 1, f"the log ends before the head at {awaited[0].position}")
