"""Moving clones to another brain, with the records that were made in them."""

import posixpath
from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec.structs import replace

from remit.domain.blocks.state import Block
from remit.domain.brains import events
from remit.domain.brains.decide import free_name, isolate
from remit.domain.brains.events import BrainEvent, Clone, CloneOrigin, Parting, Settings
from remit.domain.brains.state import Brain
from remit.domain.delegation.events import DelegationMoved
from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.memory.events import ClaimMoved
from remit.domain.memory.state import Claim
from remit.domain.missions.events import MissionMoved
from remit.domain.missions.state import Mission
from remit.domain.notes import ClaimState
from remit.domain.paths import is_within
from remit.domain.refusals import Code, Refusal
from remit.domain.reports.brain_names import without_remark
from remit.domain.reports.events import ReportFiled, ReportMoved
from remit.domain.reports.state import ReportState
from remit.domain.values import Value


class Records(Value, frozen=True):
    """What goes with some clones."""

    reports: Sequence[ReportState] = ()
    missions: Sequence[Mission] = ()
    delegation_ids: Collection[str] = ()
    claim_ids: Collection[str] = ()


class Untraced(Value, frozen=True):
    """What shows no sign of the clone in which it was made."""

    reports: Sequence[ReportState]
    claims: Sequence[Claim]


def found_brain(
    brains: Sequence[Brain], source: Brain, clone: Clone, origin: str, new_id: str, parting: Parting
) -> list[BrainEvent]:
    """Make a brain for a clone that leaves `source`. It has the same settings, but no judge and no arming."""
    name, settings, at = free_name(brains, clone), replace(source.settings, judge=None), parting.at
    return [
        events.CloneLeft(source.brain_id, clone, at=at),
        events.BrainRegistered(new_id, name, origin, source.first_commit, clone, source.family, parting, at=at),
        *([] if settings == Settings() else [events.BrainConfigured(new_id, settings, at=at)]),
    ]


def move_clones(
    source: Brain, to: Brain, clones: Sequence[Clone], known: Iterable[CloneOrigin], at: Instant
) -> list[BrainEvent]:
    """Move clones, with what is `known` of their origins."""
    moved: list[BrainEvent] = []
    for clone in (clone for clone in clones if not to.has(clone)):
        moved.append(events.CloneLeft(source.brain_id, clone, at=at))
        moved.append(events.CloneJoined(to.brain_id, clone, None, False, at=at))
    names = {clone.clone_id for clone in clones}
    kept = (each for each in to.origins if each.clone_id not in names)
    origins = (*kept, *(each for each in known if each.clone_id in names))
    moved.append(events.OriginsSeen(to.brain_id, to.origin, origins, at=at))
    return moved


def pass_on_isolation(source: Brain, to: Brain, at: Instant) -> list[BrainEvent]:
    """Isolate a brain that takes clones or records from an isolated one, since only the owner lifts an isolation."""
    return isolate(to, None, at) if source.isolated else []


def move_records(
    records: Records, source: Brain, to: Brain, blocks: Mapping[str, Block | None], at: Instant
) -> list[Event]:
    """Move records. `blocks` gives, for each block of `source`, the one that has its name in `to`."""

    def moved(brain_id: str | None) -> str | None:
        return to.brain_id if brain_id == source.brain_id else brain_id

    def block_id(mission: Mission) -> str | None:
        block = blocks.get(mission.block_id or "")
        return block.block_id if block else None

    return [
        *(ReportMoved(each.report_id, moved(each.brain_id), moved(each.filed_from), at=at) for each in records.reports),
        *(MissionMoved(each.mission_id, to.brain_id, block_id(each), at=at) for each in records.missions),
        *(DelegationMoved(name, to.brain_id, at=at) for name in records.delegation_ids),
        *(ClaimMoved(name, to.brain_id, at=at) for name in records.claim_ids),
    ]


def require_one_repository(shown_in: str, mission: Mission, holder: Brain | None) -> None:
    """Refuse to land a candidate anywhere but in the brain that the page showed, and that now holds its clone."""
    if mission.brain_id != shown_in:
        message = "The candidate's checkout has another origin now, so it is another brain's. Nothing was landed."
        raise Refusal(Code.BRAIN_MISMATCH, message, "Reload the page, and see where it would land.")
    if holder and holder.brain_id != mission.brain_id:
        message = "The candidate was made in a checkout that is now another brain's. Nothing was landed."
        raise Refusal(Code.BRAIN_MISMATCH, message, "Send it back, to be made again in this brain.")


def require_placed(report: ReportState | None) -> None:
    """Refuse a runner for a charter whose report may have come from the other half of a brain."""
    if report and report.brain_id is None:
        message = "The brain has come apart since this was chartered, and nothing tells which half the report is about."
        raise Refusal(Code.FOREIGN_BRAIN, message, "Archive the mission, and charter the report again in the Hall.")


def is_about(filed: ReportFiled, brain: Brain, clones: Iterable[Clone]) -> bool:
    """Whether a report of `brain` was filed in one of these clones, or names one's folder.

    The brain's name is its first folder's too, and is filled in when a report names none, so it says nothing.
    """
    repo = without_remark(filed.report.repo or "").rstrip("/")
    folder = None if repo.casefold() == brain.name.casefold() else repo.casefold()
    return any(
        filed.clone_id == clone.clone_id
        or is_within(repo, clone.root)
        or folder == posixpath.basename(clone.root).casefold()
        for clone in clones
    )


def unplace_claims(claims: Iterable[Claim], at: Instant) -> list[ClaimMoved]:
    """Keep claims out of packets, where nothing tells in which half they were written."""
    return [ClaimMoved(each.claim_id, each.brain_id, unplaced=True, at=at) for each in claims if each.stands]


def place_claims(claims: Iterable[Claim], relatives: Iterable[Brain], at: Instant) -> list[ClaimMoved]:
    """Let a brain's unplaced claims ride again, once all that was split off it has come back."""
    if any(each.clones for each in relatives):
        return []
    return [ClaimMoved(each.claim_id, each.brain_id, at=at) for each in claims if each.state is ClaimState.UNPLACED]


def unplace_report(report: ReportState, at: Instant) -> ReportMoved:
    """Leave it to the owner to say which half a report is from and about, where nothing tells."""
    return ReportMoved(
        report.report_id, None, None if report.filed_from == report.brain_id else report.filed_from, at=at
    )
