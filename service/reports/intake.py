"""Putting reports on the record: one at a time, a spool or list of issues once, or the home's spool as it grows."""

import posixpath
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import replace

from remit.domain.brains.sight import OWNERS_SIGHT, Sight
from remit.domain.callers import Caller
from remit.domain.instants import Instant
from remit.domain.limits import MAX_SKIPPED_LINES, within
from remit.domain.refusals import Code, Refusal
from remit.domain.reports import decide
from remit.domain.reports.events import ReportFiled
from remit.domain.reports.report import Report, ReportClass, admitted, report_id
from remit.domain.reports.state import Fate, fate_of
from remit.domain.sweep.events import Rejected
from remit.domain.sweep.plan import ReadSpool
from remit.domain.values import Value
from remit.projections.reports import Reports
from remit.projections.sweep import SweepCheckpoints
from remit.service.app import App
from remit.service.brains.binding import bind, sight_by_id
from remit.service.ports.log import View
from remit.service.ports.spools import MAX_LINE_BYTES, Line
from remit.service.reports.lookup import BrainDirectory

BATCH_LINES = 200
BATCH_BYTES = 4 * 1024 * 1024
"""One transaction takes no more than these, so that a long spool keeps no other writer waiting."""
TICK_BYTES = 64 * 1024 * 1024
"""A tick holds what it has read in memory, so it leaves the rest of the home's spool to the next."""


class ReportRequest(Value, frozen=True):
    kind: ReportClass
    what: str
    expected: str | None = None
    snippet: str | None = None
    tool: str | None = None
    repo: str | None = None
    """A brain's name or a path. By default, the caller's brain."""


class Filed(Value, frozen=True):
    report_id: str
    fate: Fate
    brain: str | None


class Imported(msgspec.Struct):
    imported: int = 0
    known: int = 0
    """Lines that were imported before."""
    rejected: list[Rejected] = msgspec.field(default_factory=list)
    unfinished: int | None = None
    """The number of a last line that is still being written."""


class Batch(msgspec.Struct):
    reports: dict[int, Report]
    """By line."""
    rejected: list[Rejected]
    size: int = 0
    blank: int = 0
    last: Line | None = None
    unfinished: int | None = None


def add(app: App, caller: Caller, request: ReportRequest) -> Filed:
    binding = bind(app, caller) if app.places.locate(caller.cwd) else None
    own, clone_id = (binding.brain, binding.clone_id) if binding else (None, None)
    repo = (request.repo or "").strip() or None
    if repo and repo.split("/")[0] in (".", ".."):
        repo = posixpath.normpath(posixpath.join(caller.cwd, repo))
    said = (request.kind, request.what, request.expected, request.snippet, request.tool, caller.agent)
    report = admitted(Report("", Instant(""), *said, repo or (own.name if own else None)))

    with app.log.transaction() as log:
        directory, filed_from = BrainDirectory(app, log), own.brain_id if own else None
        about = directory.fitting(repo) if repo else [filed_from] if filed_from else []
        report = replace(report, written_at=log.now)
        report = replace(report, report_id=report_id(msgspec.json.encode((filed_from, report))))
        known = log.of(Reports).rows.get(report.report_id)
        log.append(*decide.file(known, report, about, sight_by_id(app, log, caller), filed_from, log.now, clone_id))
        filed = log.of(Reports)[report.report_id]
    return Filed(filed.report_id, fate_of(filed), directory.brains[filed.brain_id].name if filed.brain_id else None)


def import_lines(app: App, caller: Caller, lines: Iterable[Line]) -> Imported:
    own = bind(app, caller).brain if app.places.locate(caller.cwd) else None
    # A person who brings in a spool of many brains only happens to stand in one.
    filed_from = own.brain_id if own and (caller.marker or own.isolated) else None
    result, in_a_row = Imported(), 0
    for batch in _batches(lines):
        with app.log.transaction() as log:
            new, barred = filings(app, log, batch.reports, sight_by_id(app, log, caller), filed_from)
            log.append(*new)
        result.imported += len(new)
        result.known += len(batch.reports) - len(new) - len(barred)
        result.rejected += sorted(batch.rejected + barred, key=lambda each: each.line)
        result.unfinished = batch.unfinished
        in_a_row = 0 if batch.reports else in_a_row + len(batch.rejected) + batch.blank
        if in_a_row > MAX_SKIPPED_LINES:
            message = f"Over {MAX_SKIPPED_LINES:,} lines in a row are no reports. Those before them were imported."
            raise Refusal(Code.TOO_LARGE, message, "Give a spool in JSON Lines.", limit=MAX_SKIPPED_LINES)
    return result


def import_issues(app: App, caller: Caller, listing: bytes) -> Imported:
    """File a forge's issues as reports about the caller's brain."""
    from remit.service.reports.issue_lists import entries_of, parse_entry  # An idle tick cannot afford pydantic.

    binding, entries, result = bind(app, caller), entries_of(listing), Imported()
    own = binding.brain.brain_id
    for start in range(0, len(entries), BATCH_LINES):
        reports = []
        for number, entry in enumerate(entries[start : start + BATCH_LINES], start + 1):
            try:
                reports.append(parse_entry(entry, own))
            except Refusal as refusal:
                result.rejected.append(Rejected(number, refusal.message))
        within("number of entries that are no issues", len(result.rejected), MAX_SKIPPED_LINES, "entries")
        with app.log.transaction() as log:
            seen = sight_by_id(app, log, caller)
            for report in reports:
                known = log.of(Reports).rows.get(report.report_id)
                log.append(*decide.file(known, report, [own], seen, own, log.now, binding.clone_id))
                result.known += known is not None
                result.imported += known is None
    return result


def unread(app: App, view: View) -> list[ReadSpool]:
    """Parse what the home's spool has gained, as far as one tick reads."""
    start = view.of(SweepCheckpoints).bookmark(app.host)
    steps: list[ReadSpool] = []
    earlier: set[str] = set()
    size = 0
    for batch in _batches(app.spool.after(start)):
        if size >= TICK_BYTES:
            break
        if batch.last is None:
            continue
        filed, _ = filings(app, view, {n: r for n, r in batch.reports.items() if r.report_id not in earlier})
        earlier.update(event.report_id for event in filed)
        steps.append(ReadSpool(start, app.spool.bookmark(batch.last), filed, tuple(batch.rejected)))
        start, size = steps[-1].reached, size + batch.size
    return steps


def filings(
    app: App, view: View, by_line: dict[int, Report], seen: Sight = OWNERS_SIGHT, filed_from: str | None = None
) -> tuple[list[ReportFiled], list[Rejected]]:
    """Decide the events for the lines that are new, and list the lines that isolation keeps out."""
    directory, known = BrainDirectory(app, view), view.of(Reports).rows
    new: dict[str, ReportFiled] = {}
    barred = []
    for number, report in by_line.items():
        about = directory.fitting(report.repo)
        try:
            for event in decide.file(known.get(report.report_id), report, about, seen, filed_from, view.now):
                new[event.report_id] = event
        except Refusal as refusal:
            barred.append(Rejected(number, refusal.message))
    return list(new.values()), barred


def _batches(lines: Iterable[Line]) -> Iterator[Batch]:
    batch = Batch({}, [])
    try:
        for line in lines:
            _take(batch, line)
            batch.size += len(line.data)
            full = len(batch.reports) + len(batch.rejected) >= BATCH_LINES or batch.size >= BATCH_BYTES
            if full or batch.blank > MAX_SKIPPED_LINES:
                yield batch
                batch = Batch({}, [])
    except Refusal:  # A pipe cannot be read again, so the reports before an endless line are still filed.
        yield batch
        raise
    if batch.size:
        yield batch


def _take(batch: Batch, line: Line) -> None:
    from remit.service.reports.spool_lines import CutShort, parse_line  # An idle tick cannot afford pydantic.

    try:
        if text := line.data.removeprefix(BOM_UTF8).strip():
            batch.reports[line.number] = parse_line(text)
        else:
            batch.blank += 1
    except Refusal as refusal:
        if isinstance(refusal, CutShort) and not line.ended and len(line.data) < MAX_LINE_BYTES:
            batch.unfinished = line.number
            return
        batch.rejected.append(Rejected(line.number, refusal.message))
    batch.last = line
