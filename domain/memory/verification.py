"""The only ways in which a claim becomes verified: the owner's word, or another agent's mission."""

from remit.domain.instants import HOUR, Instant, plus
from remit.domain.memory.events import ClaimEvent, ClaimMeasured, ClaimRestated, Proof
from remit.domain.memory.mission_record import MissionRecord
from remit.domain.memory.state import Claim
from remit.domain.missions.letters import Phase
from remit.domain.notes import ClaimState

LEAD_IN_S = HOUR
"""An agent reads its notes before its first edit opens the mission."""


def observed_again(claim: Claim, record: MissionRecord, at: Instant) -> list[ClaimEvent]:
    """Verify a lesson that another agent's mission met too. Its own author only renews it.

    What was marked wrong waits for the owner.
    """
    worker = record.worker
    if claim.state is ClaimState.WRONG:
        return []
    if _is_witness(worker, claim, record):
        return [_measured(claim, record, worker, Proof.OBSERVED_AGAIN, at)]
    renewal = ClaimRestated(claim.claim_id, claim.brain_id, worker, claim.evidence, at=at)
    return [] if claim.state is ClaimState.VERIFIED else [renewal]


def helped(claim: Claim, record: MissionRecord, agent: str, at: Instant) -> list[ClaimEvent]:
    """Verify a claim that `agent` marked as helpful during this mission, if the mission landed."""
    proved = record.mission.phase is Phase.LANDED and claim.stands and _is_witness(agent, claim, record)
    return [_measured(claim, record, agent, Proof.HELPED_AND_LANDED, at)] if proved else []


def disproved(claim: Claim, record: MissionRecord, at: Instant) -> list[ClaimEvent]:
    return [_measured(claim, record, record.worker, None, at)] if claim.stands else []


def working_since(record: MissionRecord, last_ended: Instant | None) -> Instant:
    """Find from when an agent's marks belong to this mission, given when its previous one ended."""
    opened = record.mission.opened_at
    began = min(opened, record.delegation.packet.created_at) if record.delegation else opened
    lead_in = plus(began, -LEAD_IN_S)
    return min(began, max(lead_in, last_ended or lead_in))


def _is_witness(agent: str | None, claim: Claim, record: MissionRecord) -> bool:
    own_work = claim.source is not None and claim.source in (record.mission.mission_id, record.mission.delegation_id)
    voices = {voice.casefold() for voice in claim.voices if voice}
    return agent is not None and agent.casefold() not in voices and not own_work


def _measured(
    claim: Claim, record: MissionRecord, agent: str | None, proof: Proof | None, at: Instant
) -> ClaimMeasured:
    return ClaimMeasured(claim.claim_id, record.mission.brain_id, record.mission.mission_id, agent, proof, at=at)
