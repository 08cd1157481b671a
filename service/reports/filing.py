"""Putting a report on the record. It starts nothing."""

import posixpath

import msgspec
from msgspec.structs import replace

from remit.domain.brains.sight import Sight
from remit.domain.callers import Caller
from remit.domain.instants import Instant
from remit.domain.limits import MAX_TEXT_BYTES, clip, within
from remit.domain.refusals import Code, Refusal
from remit.domain.reports.events import ReportFiled
from remit.domain.reports.report import Report, ReportClass, report_id, signature
from remit.domain.reports.state import Fate, fate_of
from remit.domain.secrets import MASK, admit_required, mask
from remit.domain.values import Value
from remit.projections.reports import Reports
from remit.service.app import App
from remit.service.brains.binding import bind, sight_by_id
from remit.service.reports.brain_directory import BrainDirectory

MAX_NAME_BYTES = 120
MAX_REPO_BYTES = 4096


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
        atlas, filed_from = BrainDirectory(app, log), own.brain_id if own else None
        about = atlas.fitting(repo) if repo else [filed_from] if filed_from else []
        require_passage(sight_by_id(app, log, caller), about)
        report = replace(report, written_at=log.now)
        report = replace(report, report_id=report_id(msgspec.json.encode((filed_from, report))))
        if log.of(Reports).ids.get(report.report_id) is None:
            log.append(filing(report, about, filed_from, log.now))
        filed = log.of(Reports)[report.report_id]
    return Filed(filed.report_id, fate_of(filed), atlas.brains[filed.brain_id].name if filed.brain_id else None)


def admitted(report: Report) -> Report:
    """The report as it may enter the log: within the limit, and masked."""
    within("report", len(report.text.encode()), MAX_TEXT_BYTES)
    within("report's repo", len((report.repo or "").encode()), MAX_REPO_BYTES)
    expected, snippet, tool, repo = (
        mask(text) if text and text.strip() else None
        for text in (report.expected, report.snippet, report.tool, report.repo)
    )
    kind, agent = (clip(mask(name or ""), MAX_NAME_BYTES) for name in (report.kind, report.agent))
    what = admit_required(report.what, "report's `what`")
    kept = Report(
        report.report_id, report.written_at, kind.casefold(), what, expected, snippet, tool, agent or None, repo
    )
    return replace(kept, masked=kept.text.count(MASK) > report.text.count(MASK))


def filing(report: Report, about: list[str], filed_from: str | None, now: Instant) -> ReportFiled:
    """A report from the future was written now, or it would never grow old."""
    report = replace(report, written_at=min(report.written_at, now))
    brain_id = about[0] if len(about) == 1 else None
    return ReportFiled(report.report_id, report, signature(report), brain_id, filed_from, at=now)


def require_passage(seen: Sight, about: list[str]) -> None:
    """It names no brain, since the name of an isolated one is its own."""
    leaves = not seen.owner and seen.own in seen.isolated and about != [seen.own]
    if leaves or not all(map(seen.open_to, about)):
        message = "A report neither enters nor leaves an isolated brain."
        raise Refusal(Code.ISOLATED_BRAIN, message, "File it from the checkout that it is about, and name no repo.")
