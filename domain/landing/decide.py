"""When a candidate may be stamped, and what must be proven first."""

from collections.abc import Iterable
from enum import StrEnum

from remit.domain.blocks.state import Block, BlockVersion
from remit.domain.gates import Gate
from remit.domain.instants import MINUTE, Instant, plus
from remit.domain.missions.decide import check_transition
from remit.domain.missions.letters import Candidate, Phase
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp, digest

CLOCK_SKEW_S = 5 * MINUTE
"""Another host's clock may be this far ahead."""
_REGATE = "Have the agent run `remit mission gate` again, or send it back."


class Freshness(StrEnum):
    FRESH = "fresh"
    STALE = "stale"
    NONE = "none"


def subject_of(mission: Mission) -> str:
    """Names a candidate: its commit, and by a digest the evidence that was shown with it."""
    assert mission.candidate is not None
    return f"{mission.mission_id}:{mission.candidate.commit}:{digest(mission.candidate)}"


def shown_candidate(mission: Mission, subject: str) -> Candidate:
    """The waiting candidate, if it is still the one that the page showed."""
    if mission.phase is not Phase.MERGE_WAIT or mission.candidate is None:
        message = f"The candidate no longer waits: the mission is now {mission.phase}."
        raise Refusal(Code.STALE_HEAD, message, "Look at the mission again.", mission_id=mission.mission_id)
    if subject_of(mission) != subject:
        raise Refusal(
            Code.STALE_HEAD,
            "The candidate was replaced after the page showed it.",
            "Read the new one, then decide.",
            mission_id=mission.mission_id,
            commit=mission.candidate.commit,
        )
    return mission.candidate


def stampable(mission: Mission, subject: str, blocks: Iterable[Block], now: Instant, stamp: Stamp) -> Candidate:
    candidate = shown_candidate(mission, subject)
    check_transition(mission, Phase.LANDED, stamp)
    if refusal := obstacle(candidate, blocks, now):
        raise refusal
    return candidate


def obstacle(candidate: Candidate, blocks: Iterable[Block], now: Instant) -> Refusal | None:
    """Why no stamp can be put on it, if that is so."""
    then = {version.block_id: version for version in candidate.block_versions}
    if changed := [block.name for block in blocks if then.get(block.block_id, block.version) != block.version]:
        message = f"The block {', '.join(changed)} has changed since the gate ran."
        return Refusal(Code.STALE_SCOPE, message, _REGATE, blocks=changed)
    if not candidate.command.strip() or not candidate.output_hash.strip() or candidate.exit_status != 0:
        return incomplete("The gate's command, green status or output hash is missing.")
    if not candidate.started_at <= candidate.finished_at <= plus(now, CLOCK_SKEW_S):
        times = {"started_at": candidate.started_at, "finished_at": candidate.finished_at}
        return incomplete("The gate's times are impossible.", **times)
    return None


def incomplete(message: str, **evidence: object) -> Refusal:
    return Refusal(Code.INCOMPLETE_EVIDENCE, message, _REGATE, **evidence)


def proves(candidate: Candidate, tree: str, gate: Gate | None) -> bool:
    """Whether the candidate's own run is enough: Remit ran it, on this very tree, with the gate that holds today."""
    return not candidate.reported and candidate.tree == tree and (gate is None or gate.command == candidate.command)


def freshness(block: Block, stamped: BlockVersion | None) -> Freshness:
    """By receipts alone. One is fresh while its block has the paths and the gate that it was stamped under."""
    if stamped is None:
        return Freshness.NONE
    return Freshness.FRESH if stamped == block.version else Freshness.STALE
