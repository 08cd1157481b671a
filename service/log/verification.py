"""Proving that a log is the one that was written."""

from collections.abc import Iterable, Iterator, Sequence

from remit.domain import topics
from remit.domain.chain import EMPTY, ERASED, Entry, Head, checked
from remit.domain.instants import Instant
from remit.domain.log.events import Erased
from remit.domain.log.export import from_lines, understood
from remit.domain.stamps import StampOrigin
from remit.domain.values import Value
from remit.service.app import App
from remit.service.log.stamps import StampAudit, Stamps
from remit.service.log.witnesses import git_witnesses


class ListedErasure(Value, frozen=True):
    position: int
    at: Instant
    origin: StampOrigin
    events: list[int]
    """The positions of the events that it changed."""


class Verified(Value, frozen=True):
    ok: bool
    events: int
    head: Head
    erasures: list[ListedErasure]
    stamps: Stamps
    git_witnesses: int


def verify(app: App, witness: Head | None = None) -> Verified:
    return _walk(app.log.entries(), witness, git_witnesses(app))


def verify_export(lines: Iterable[bytes], witness: Head | None = None) -> Verified:
    return _walk(from_lines(lines), witness)


def importable(lines: Iterable[bytes]) -> Iterator[Entry]:
    """The entries of an export that verifies, and of which this Remit can read every event."""
    for entry in StampAudit().watch(checked(from_lines(lines))):
        understood(entry)
        yield entry


def _walk(entries: Iterable[Entry], witness: Head | None, in_git: Sequence[Head] = ()) -> Verified:
    stamps, last = StampAudit(), None
    known: set[str] = set()
    erasures: list[ListedErasure] = []
    for last in stamps.watch(checked(entries, [*in_git, witness or EMPTY])):
        if last.topic in known:
            continue
        if last.position == 1:
            understood(last)
        if last.topic != ERASED:
            topics.decoder(last.topic)
            known.add(last.topic)
        elif isinstance(event := understood(last), Erased):
            changed = [blanked.position for blanked in event.blanked]
            erasures.append(ListedErasure(last.position, event.at, event.stamp.origin, changed))
    head = Head(last.position, last.hash) if last else EMPTY
    return Verified(True, head.position, head, erasures, stamps.result(), len(in_git))
