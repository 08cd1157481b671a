"""Closing a mission whose work reached the target some other way."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from remit.domain.blocks.state import Block
from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.landing.decide import obstacle
from remit.domain.landing.events import LandingStamped, Receipt, ReceiptImported, Way
from remit.domain.landing.stacks import Footing, Predecessor
from remit.domain.landing.state import Landing
from remit.domain.missions.decide import post
from remit.domain.missions.events import BranchObserved
from remit.domain.missions.letters import Candidate, Draft, Phase, Seat
from remit.domain.missions.state import Mission, evolve
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp

_AS_MERGED = "merged"


def merged_subject(mission: Mission) -> str:
    """Name a mission's merged work, as a page shows it."""
    return _subject(mission, mission.work.commit if mission.work else None)


def carried_subjects(carried: Iterable[Predecessor]) -> list[str]:
    """Name the ungated work that a candidate carries. It is signed with the candidate, so that both end at once."""
    return [_subject(each.mission, each.commit) for each in carried if each.footing is Footing.UNGATED]


def names_merged_work(subject: str) -> bool:
    return subject.endswith(f":{_AS_MERGED}")


def is_in_target(mission: Mission, receipt: Receipt | None) -> bool:
    """Whether the log has a mission's work in the target: as seen there, or as stamped and not left on its branch."""
    return mission.is_merged or (receipt is not None and receipt.way is not Way.LEFT)


def require_settled(landing: Landing) -> None:
    """Refuse while Remit itself is landing a mission, which looks merged until it has its receipt."""
    if landing.unfinished:
        raise Refusal(Code.TARGET_BUSY, "It is being landed.", "Let that finish, or restart the Hall if it crashed.")


def gate_of_work(mission: Mission, offered: Sequence[Candidate]) -> Candidate | None:
    """Find the candidate that proved a mission's last commit, of all that it `offered`. A letter's word is no proof."""
    last = mission.work and mission.work.commit
    return next((each for each in reversed(offered) if each.commit == last and not each.reported), None)


def close(
    mission: Mission,
    subject: str,
    offered: Sequence[Candidate],
    blocks: Sequence[Block],
    target: str | None,
    tree: str,
    stamp: Stamp,
    at: Instant,
) -> list[Event]:
    """Give merged work its receipt. It colours a block only if it was gated, and that gate still holds."""
    work = mission.work
    if mission.phase.final or not (work and work.commit and work.merged_into) or subject != merged_subject(mission):
        message, next_move = "Its work has changed since the page showed it as merged.", "Look at the mission again."
        raise Refusal(Code.STALE_HEAD, message, next_move, mission_id=mission.mission_id)
    upstream = work.merged_into if work.merged_into != target else None
    if gated := gate_of_work(mission, offered):
        versions = () if obstacle(gated, blocks, at) else gated.block_versions
        proof = (gated.tree, gated.command, gated.output_hash, versions)
        receipt = Receipt(work.commit, Way.ARRIVED, target, *proof, upstream=upstream)
    else:
        receipt = Receipt(work.commit, Way.ARRIVED, target, tree, "", "", (), upstream=upstream, ungated=True)
    return _end(mission, receipt, stamp, at)


def close_carried(mission: Mission, tree: str, carrier: LandingStamped, at: Instant) -> list[Event]:
    """End a mission whose work has landed within another's candidate, unless it has more than the page showed."""
    work, is_shown = mission.work, merged_subject(mission) in carrier.stamp.subjects
    if not (work and work.commit and is_shown) or work.is_dirty or mission.candidate or not mission.branch:
        return []
    target, name = carrier.receipt.target, carrier.mission_id
    # git could not tell this of work that was edited and then squashed.
    seen = BranchObserved(
        mission.mission_id, mission.brain_id, replace(work, merged_into=target), mission.branch, at=at
    )
    receipt = Receipt(work.commit, Way.ARRIVED, target, tree, "", "", (), ungated=True, landed_with=name)
    merged = evolve(mission, seen)
    return [] if merged.phase.final else [seen, *_end(merged, receipt, carrier.stamp, at)]


def _subject(mission: Mission, commit: str | None) -> str:
    return f"{mission.mission_id}:{commit}:{_AS_MERGED}"


def _end(mission: Mission, receipt: Receipt, stamp: Stamp, at: Instant) -> list[Event]:
    imported = ReceiptImported(mission.mission_id, mission.brain_id, receipt, stamp, at=at)
    return [imported, post(mission, Draft(Phase.LANDED, seat=Seat.ORACLE), at, stamp=stamp)]
