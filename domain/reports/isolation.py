"""A report neither enters nor leaves an isolated brain."""

from collections.abc import Mapping, Sequence

from remit.domain.brains.sight import Sight
from remit.domain.brains.state import Brain
from remit.domain.reports.state import ReportState


def may_file(seen: Sight, about: Sequence[str]) -> bool:
    """Whether the caller may file a report that may be about any of these brains."""
    leaves = not seen.owner and seen.own in seen.isolated and list(about) != [seen.own]
    return not leaves and all(map(seen.open_to, about))


def may_reach(report: ReportState, brain_id: str, brains: Mapping[str, Brain]) -> bool:
    """Whether the report can be chartered in this brain, from the one in which it was filed."""
    source = report.filed_from or brain_id
    return source == brain_id or not (brains[source].isolated or brains[brain_id].isolated)


def may_see(seen: Sight, report: ReportState, about: Sequence[str]) -> bool:
    """Whether the caller may know of it. Isolation holds for every brain that it came from, or may be about."""
    if report.filed_from is None:
        return all(map(seen.sees, about)) if about else sees_strays(seen)
    holders = (report.filed_from, report.brain_id or report.filed_from)
    return all(map(seen.open_to, (report.filed_from, *about))) and any(map(seen.sees, holders))


def sees_strays(seen: Sight) -> bool:
    """Whether the caller may see the reports that nothing ties to a brain. One may have come from an isolated one."""
    return seen.owner or not (seen.confined or seen.isolated)
