"""Closing a mission whose work reached the target some other way."""

from collections.abc import Sequence

from remit.domain.blocks.state import Block
from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.landing.decide import obstacle
from remit.domain.landing.events import Receipt, ReceiptImported, Way
from remit.domain.landing.state import Landing
from remit.domain.missions.decide import post
from remit.domain.missions.letters import Candidate, Draft, Phase, Seat
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp

_AS_MERGED = "merged"


def merged_subject(mission: Mission) -> str:
    """Name a mission's merged work, as a page shows it."""
    return f"{mission.mission_id}:{mission.work and mission.work.commit}:{_AS_MERGED}"


def names_merged_work(subject: str) -> bool:
    return subject.endswith(f":{_AS_MERGED}")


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
    imported = ReceiptImported(mission.mission_id, mission.brain_id, receipt, stamp, at=at)
    return [imported, post(mission, Draft(Phase.LANDED, seat=Seat.ORACLE), at, stamp=stamp)]
