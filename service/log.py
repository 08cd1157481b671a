"""Verifying a log, restoring one, and making or auditing its projections."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from remit.domain import topics
from remit.domain.brains.events import BrainRegistered, CloneJoined
from remit.domain.callers import Caller
from remit.domain.chain import EMPTY, ERASED, Entry, Head, checked
from remit.domain.instants import Instant
from remit.domain.landing.trailers import heads_in, log_trailer
from remit.domain.log.events import Erased, LogCreated
from remit.domain.log.export import from_lines, understood
from remit.domain.refusals import Code, Refusal
from remit.domain.stamp_audit import StampAudit, StampCounts
from remit.domain.stamps import StampOrigin
from remit.domain.values import Value
from remit.service.app import App
from remit.service.queries.log import head

_ALL = 2**62
MAX_ROWS_NAMED = 50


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
    stamps: StampCounts
    git_witnesses: int


class Restored(Value, frozen=True):
    events: int
    position: int
    hash: str


class Rebuilt(Value, frozen=True):
    projections: Sequence[str]
    position: int


def verify(app: App, witness: Head | None = None) -> Verified:
    return _verify_entries(app.log.entries(), witness, _git_witnesses(app))


def verify_end(app: App, events: int) -> None:
    """Check the links of only the last events, in a time that does not grow with the log."""
    with app.log.read(max(0, head(app).position - events)) as view:
        start = view.head
    witnesses = [each for each in _git_witnesses(app) if each.position > start.position]
    deque(checked(app.log.entries(after=start.position), witnesses, start), maxlen=0)


def verify_export(lines: Iterable[bytes], witness: Head | None = None) -> Verified:
    return _verify_entries(from_lines(lines), witness)


def restore(app: App, lines: Iterable[bytes]) -> Restored:
    app.log.restore(_importable(lines))
    with app.log.read() as view:
        return Restored(view.head.position, view.head.position, view.head.hash)


def rebuild(app: App) -> Rebuilt:
    projections = app.log.catch_up(from_zero=True)
    with app.log.read() as view:
        return Rebuilt(projections, view.head.position)


def audit(app: App, caller: Caller) -> Verified:
    """Verify the chain, fold it from zero, and compare with what is stored. It changes nothing."""
    verified = verify(app)
    if drift := app.log.drift():
        # A row may belong to an isolated brain, so an agent is told only which tables differ.
        rows = [replace(row, key="", stored=None, folded=None) if caller.marker else row for row in drift]
        raise Refusal(
            Code.PROJECTION_DRIFT,
            f"The stored projections differ from a fold of the log, in {len(drift)} of their rows.",
            "The log is sound. Run `remit log rebuild`.",
            rows=rows[:MAX_ROWS_NAMED],
            count=len(drift),
        )
    return verified


def _importable(lines: Iterable[bytes]) -> Iterator[Entry]:
    """The entries of an export that verifies, and of which this Remit can read every event."""
    for entry in StampAudit().watch(checked(from_lines(lines))):
        understood(entry)
        yield entry


def _git_witnesses(app: App) -> list[Head]:
    """Find the heads of this log in its brains' commits. Unreadable events are skipped, for the chain to name."""
    log_id, clones = None, set()
    for topic in (LogCreated.topic, BrainRegistered.topic, CloneJoined.topic):
        for entry in app.log.latest(_ALL, _ALL, topic):
            with suppress(Refusal):
                event = understood(entry)
                if isinstance(event, LogCreated):
                    log_id = event.log_id
                elif isinstance(event, BrainRegistered | CloneJoined) and event.clone.host == app.host:
                    clones.add((event.clone.root, event.clone.common_dir))
    if log_id is None:
        return []
    lines = []
    for clone in clones:
        with suppress(Refusal):  # It may have been deleted.
            lines += app.branches.reader(*clone).message_lines(log_trailer(log_id))
    return sorted(set(heads_in("\n".join(lines), log_id)), key=lambda each: each.position)


def _verify_entries(entries: Iterable[Entry], witness: Head | None, in_git: Sequence[Head] = ()) -> Verified:
    stamps, last = StampAudit(), None
    known: set[str] = set()
    erasures: list[ListedErasure] = []
    for last in stamps.watch(checked(entries, [*in_git, witness or EMPTY])):
        if last.topic in known:
            continue
        if last.topic == LogCreated.topic:
            understood(last)
        elif last.topic != ERASED:
            topics.decoder(last.topic)
            known.add(last.topic)
        elif isinstance(event := understood(last), Erased):
            changed = [blanked.position for blanked in event.blanked]
            erasures.append(ListedErasure(last.position, event.at, event.stamp.origin, changed))
    end = Head(last.position, last.hash) if last else EMPTY
    return Verified(True, end.position, end, erasures, stamps.result(), len(in_git))
