"""Putting a report on the record. It starts nothing."""

import posixpath

import msgspec
from msgspec.structs import replace

from remit.domain.callers import Caller
from remit.domain.instants import Instant
from remit.domain.reports import decide
from remit.domain.reports.events import ReportFiled
from remit.domain.reports.report import Report, ReportClass, admitted, report_id
from remit.domain.reports.state import Fate, ReportState, fate_of
from remit.domain.values import Value
from remit.projections.reports import Reports
from remit.service.app import App
from remit.service.brains.binding import bind, sight_by_id
from remit.service.ports.log import View
from remit.service.reports.brain_directory import BrainDirectory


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


def add(app: App, caller: Caller, request: ReportRequest) -> Filed:
    own = bind(app, caller).brain if app.places.locate(caller.cwd) else None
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
        log.append(*decide.file(known, report, about, sight_by_id(app, log, caller), filed_from, log.now))
        filed = log.of(Reports)[report.report_id]
    return Filed(filed.report_id, fate_of(filed), directory.brains[filed.brain_id].name if filed.brain_id else None)


def text_of(view: View, report: ReportState) -> Report:
    """Read a report's full text, which only the event that filed it holds."""
    event = view.event(report.position)
    assert isinstance(event, ReportFiled)
    return event.report
