"""Taking reports from a spool: any file once, or the home's as it grows."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator

from msgspec import Struct

from remit.domain.brains.sight import OWNERS_SIGHT, Sight
from remit.domain.callers import Caller
from remit.domain.refusals import Refusal
from remit.domain.reports.events import ReportFiled
from remit.domain.reports.report import Report
from remit.domain.sweep.events import Rejected, SpoolRead
from remit.domain.values import Value
from remit.projections.reports import Reports
from remit.projections.sweep import SweepCheckpoints
from remit.service.app import App
from remit.service.brains.binding import bind, sight_by_id
from remit.service.ports.log import View
from remit.service.ports.spools import MAX_LINE_BYTES, Line
from remit.service.reports.brain_directory import BrainDirectory
from remit.service.reports.filing import filing, require_passage

BATCH_LINES = 200
BATCH_BYTES = 4 * 1024 * 1024
"""One transaction takes no more than these, so that a long spool keeps no other writer waiting."""


class Imported(Value, frozen=True):
    imported: int = 0
    known: int = 0
    """Lines that were imported before."""
    rejected: tuple[Rejected, ...] = ()
    unfinished: int | None = None
    """The number of a last line that is still being written."""


class Batch(Struct):
    reports: dict[int, Report]
    """By line."""
    rejected: list[Rejected]
    last: Line | None = None
    unfinished: int | None = None


def import_lines(app: App, caller: Caller, lines: Iterable[Line]) -> Imported:
    own = bind(app, caller).brain if app.places.locate(caller.cwd) else None
    # A person who brings in a spool of many brains only happens to stand in one.
    filed_from = own.brain_id if own and (caller.marker or own.isolated) else None
    imported = known = 0
    rejected: list[Rejected] = []
    unfinished = None
    for batch in _batches(lines):
        with app.log.transaction() as log:
            new, barred = _filings(app, log, batch, sight_by_id(app, log, caller), filed_from)
            log.append(*new)
        imported, known = imported + len(new), known + len(batch.reports) - len(new) - len(barred)
        rejected += sorted(batch.rejected + barred, key=lambda each: each.line)
        unfinished = batch.unfinished
    return Imported(imported, known, tuple(rejected), unfinished)


def follow(app: App) -> Imported:
    """File what the home's spool has gained. A line there belongs to the brain that it names."""
    with app.log.read() as view:
        bookmark = view.of(SweepCheckpoints).bookmark(app.host)
    imported = 0
    rejected: list[Rejected] = []
    for batch in _batches(app.spool.after(bookmark)):
        if batch.last is None:
            break
        reached = app.spool.bookmark(batch.last)
        with app.log.transaction() as log:
            if log.of(SweepCheckpoints).bookmark(app.host) != bookmark:
                break  # Another tick is reading the same lines.
            new, _ = _filings(app, log, batch, OWNERS_SIGHT, None)
            log.append(*new, SpoolRead(app.host, reached, tuple(batch.rejected), at=log.now))
        bookmark, imported = reached, imported + len(new)
        rejected += batch.rejected
    return Imported(imported, rejected=tuple(rejected))


def preview(app: App) -> tuple[list[ReportFiled], list[Rejected]]:
    """What `follow` would file and reject."""
    with app.log.read() as view:
        batches = list(_batches(app.spool.after(view.of(SweepCheckpoints).bookmark(app.host))))
        new = {event.report_id: event for b in batches for event in _filings(app, view, b, OWNERS_SIGHT, None)[0]}
    return list(new.values()), [each for batch in batches for each in batch.rejected]


def _batches(lines: Iterable[Line]) -> Iterator[Batch]:
    batch, size = Batch({}, []), 0
    for line in lines:
        _take(batch, line)
        size += len(line.data)
        if len(batch.reports) + len(batch.rejected) >= BATCH_LINES or size >= BATCH_BYTES:
            yield batch
            batch, size = Batch({}, []), 0
    if size:
        yield batch


def _take(batch: Batch, line: Line) -> None:
    from remit.service.reports.lines import CutShort, parse_line  # An idle tick cannot afford pydantic.

    try:
        if text := line.data.removeprefix(BOM_UTF8).strip():
            batch.reports[line.number] = parse_line(text)
    except Refusal as refusal:
        if isinstance(refusal, CutShort) and not line.ended and len(line.data) < MAX_LINE_BYTES:
            batch.unfinished = line.number
            return
        batch.rejected.append(Rejected(line.number, refusal.message))
    batch.last = line


def _filings(
    app: App, view: View, batch: Batch, seen: Sight, filed_from: str | None
) -> tuple[list[ReportFiled], list[Rejected]]:
    """The events for the lines that are new, and the lines that isolation keeps out."""
    atlas, known = BrainDirectory(app, view), view.of(Reports).ids
    new: dict[str, ReportFiled] = {}
    barred = []
    for number, report in batch.reports.items():
        about = atlas.fitting(report.repo)
        try:
            require_passage(seen, about)
        except Refusal as refusal:
            barred.append(Rejected(number, refusal.message))
            continue
        if known.get(report.report_id) is None:
            new[report.report_id] = filing(report, about, filed_from, view.now)
    return list(new.values()), barred
