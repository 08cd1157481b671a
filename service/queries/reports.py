"""Reports and their fates."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from msgspec.structs import asdict, replace

from remit.domain import ids
from remit.domain.blocks.state import Block
from remit.domain.brains.sight import CAUSE_WITHHELD, Sight
from remit.domain.callers import Caller
from remit.domain.instants import Instant
from remit.domain.refusals import Code
from remit.domain.reports.report import Report
from remit.domain.reports.state import Fate, ReportState, fate_of
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.brains import Brains
from remit.projections.rejected_lines import RejectedLine, RejectedLines
from remit.projections.reports import UNDECIDED_ISSUES, Reports
from remit.projections.rows import LAST, key
from remit.service.app import App
from remit.service.brains.binding import sight_by_id
from remit.service.ports.log import At, View
from remit.service.reports.lookup import BrainDirectory, text_of, unstarted_charter

_PAGE = 200


class ListedReport(Report, frozen=True, kw_only=True):
    title: str
    """The start of `what`, on one line."""
    fate: Fate
    code: Code | None
    """The refusal that stands."""
    brain_id: str | None
    brain: str | None
    path: str | None
    block: str | None
    mission_id: str | None
    unstarted: bool
    """Whether it has an open charter on which no work has begun, so that its block can still be changed."""
    fixed_at: Instant | None
    duplicate_of: str | None
    recurrence_of: str | None
    recurred_as: str | None


class ReportList(Value, frozen=True):
    reports: list[ListedReport]
    """Oldest first."""
    more: bool
    """Whether the limit left older ones out."""
    excluded_count: int
    """Brains left out by isolation."""
    now: Instant


def list_reports(
    app: App, caller: Caller, *, fate: Fate | None = None, limit: int | None = None, at: At = None
) -> ReportList:
    with app.log.read(at) as view:
        return reports_of(app, view, sight_by_id(app, view, caller), fate=fate, limit=limit)


def reports_of(app: App, view: View, seen: Sight, *, fate: Fate | None = None, limit: int | None = None) -> ReportList:
    """List the latest `limit` reports that the caller may see."""
    directory, present = BrainDirectory(app, view), BrainDirectory(app, view.present)
    shown: list[ListedReport] = []
    more = False
    for report in _newest_first(view):
        if fate in (None, fate_of(report)) and present.shows(seen, report):
            if more := len(shown) == limit:
                break
            shown.append(_listed(view, directory, report, partial(present.shows, seen)))
    excluded = sum(not seen.open_to(brain.brain_id) for brain in view.of(Brains).listed())
    return ReportList(shown[::-1], more, excluded, view.now)


def show(app: App, caller: Caller, typed: str, at: At = None) -> ListedReport:
    with app.log.read(at) as view:
        seen = sight_by_id(app, view, caller)
        shows = partial(BrainDirectory(app, view.present).shows, seen)
        return _listed(view, BrainDirectory(app, view), find_report(app, view, seen, typed), shows)


def recurrences(app: App, view: View, seen: Sight) -> list[ListedReport]:
    """Reports of a fault that was thought fixed, newest first, until the owner charters or dismisses them."""
    reports, directory, present = view.of(Reports), BrainDirectory(app, view), BrainDirectory(app, view.present)
    found = sorted((reports[name] for name in reports.recurrences.range()), key=lambda report: -report.position)
    return [
        _listed(view, directory, report, partial(present.shows, seen))
        for report in found
        if present.shows(seen, report)
    ]


def undecided_issues(view: View, brain_ids: Iterable[str]) -> int:
    return view.of(Reports).count(brain_ids, UNDECIDED_ISSUES)


def rejected_lines(view: View, seen: Sight, since: Instant, limit: int) -> list[RejectedLine]:
    """List the spool's lines that were no reports. A cause may quote one, and nothing ties that to a brain."""
    found = view.of(RejectedLines).since(since, limit)
    return found if seen.owner or not seen.isolated else [replace(each, cause=CAUSE_WITHHELD) for each in found]


def blocks_to_choose(view: View, brain_ids: Iterable[str]) -> dict[str, list[Block]]:
    """List, by brain, the blocks in which the owner can charter a report."""
    return {brain_id: view.of(Blocks).of_brain(brain_id) for brain_id in brain_ids}


def find_report(app: App, view: View, seen: Sight, typed: str) -> ReportState:
    """Find a report by the start of its id. One that the caller may not see is as unknown as if there were none."""
    reports, directory = view.of(Reports), BrainDirectory(app, view.present)
    found = (report.report_id for report in reports.starting(ids.id_prefix("", typed)) if directory.shows(seen, report))
    return reports[ids.only(found, typed, Code.UNKNOWN_REPORT, "remit report list")]


def _newest_first(view: View) -> Iterator[ReportState]:
    stop = LAST
    while page := view.of(Reports).rows.range(stop=stop, reverse=True, limit=_PAGE):
        yield from page
        stop = key(page[-1].written_at, page[-1].position)


def _listed(
    view: View, directory: BrainDirectory, report: ReportState, shows: Callable[[ReportState], bool]
) -> ListedReport:
    def if_shown(report_id: str | None) -> str | None:
        return report_id if report_id and shows(view.of(Reports)[report_id]) else None

    block = view.of(Blocks).get(report.block_id)
    return ListedReport(
        **asdict(text_of(view, report)),
        title=report.title,
        fate=fate_of(report),
        code=report.code,
        brain_id=report.brain_id,
        brain=directory.brains[report.brain_id].name if report.brain_id else None,
        path=report.path,
        block=block.name if block else None,
        mission_id=report.mission_id,
        unstarted=unstarted_charter(view, report) is not None,
        fixed_at=report.fixed_at,
        duplicate_of=if_shown(report.duplicate_of),
        recurrence_of=if_shown(report.recurrence_of),
        recurred_as=if_shown(report.recurred_as),
    )
