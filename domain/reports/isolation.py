"""A report neither enters nor leaves an isolated brain, and nor does anything that was made from one."""

from collections.abc import Mapping, Sequence

from remit.domain.brains.sight import Sight
from remit.domain.brains.state import Brain
from remit.domain.events import Event
from remit.domain.memory.events import ClaimAuthored, ClaimPromoted, MergeProposed
from remit.domain.missions.events import LetterPosted, MissionOpened
from remit.domain.refusals import Code, Refusal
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
    if not seen.shows(report.report_id):
        return False
    if report.filed_from is None:
        return all(map(seen.sees, about)) if about else sees_strays(seen)
    holders = (report.filed_from, report.brain_id or report.filed_from)
    return all(map(seen.open_to, (report.filed_from, *about))) and any(map(seen.sees, holders))


def sees_strays(seen: Sight) -> bool:
    """Whether the caller may see the reports that nothing ties to a brain. One may have come from an isolated one."""
    return seen.owner or not (seen.confined or seen.isolated)


def derivation(event: Event) -> tuple[Sequence[str | None], Sequence[str | None]]:
    """The ids of the records to which an event gives words, and of those from which it takes them."""
    match event:
        case LetterPosted(mission_id=mission_id, letter=letter) if letter.delegation_id:
            return (mission_id, letter.delegation_id), (mission_id, letter.delegation_id)
        case MissionOpened(mission_id=mission_id, letter=letter):
            return (mission_id, letter.delegation_id), (mission_id, letter.delegation_id, event.retry_of)
        case ClaimAuthored():
            return (event.claim_id,), (event.source,)
        case ClaimPromoted():
            return (event.claim_id,), (event.origin.claim_id,)
        case MergeProposed():
            return (event.claim_id,), event.children
    return (), ()


def require_shown(seen: Sight, mission_id: str) -> None:
    """Refuse to give an agent a mission that comes from a report which it may not see."""
    if not seen.shows(mission_id):
        message = "The mission comes from a report of another brain, and one of the two has been isolated since."
        raise Refusal(Code.ISOLATED_BRAIN, message, "The owner can lift the isolation, or archive the mission.")
