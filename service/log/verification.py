"""Proving that a log is the one that was written."""

from collections.abc import Iterable

from remit.domain import topics
from remit.domain.log.chain import EMPTY, Entry, Head, checked
from remit.domain.log.export import from_lines, understood
from remit.domain.values import Value
from remit.service.app import App


class Verified(Value, frozen=True):
    ok: bool
    events: int
    head: Head


def verify(app: App, witness: Head | None = None) -> Verified:
    return _walk(app.log.entries(), witness)


def verify_export(lines: Iterable[bytes], witness: Head | None = None) -> Verified:
    return _walk(from_lines(lines), witness)


def _walk(entries: Iterable[Entry], witness: Head | None) -> Verified:
    last, seen = None, set()
    for last in checked(entries, [witness] if witness else []):
        if last.position == 1:
            understood(last)
        if last.topic not in seen:
            topics.decoder(last.topic)
            seen.add(last.topic)
    head = Head(last.position, last.hash) if last else EMPTY
    return Verified(ok=True, events=head.position, head=head)
