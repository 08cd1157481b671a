"""What an ended mission does to claims. Besides the owner's word, only another agent's mission verifies one."""

from collections.abc import Iterable, Sequence

from remit.domain.instants import Instant, plus
from remit.domain.memory.decide import KnownClaims, Statement, author
from remit.domain.memory.events import ClaimEvent, ClaimMeasured, ClaimRestated, Distilled, Lesson, Proof
from remit.domain.memory.lessons import contradicted, facts_of
from remit.domain.memory.mission_record import MissionRecord
from remit.domain.memory.state import Claim, evolve
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import LEAD_IN_S
from remit.domain.notes import ClaimKind, ClaimState
from remit.domain.secrets import admit_required


def distil(
    claims: KnownClaims,
    record: MissionRecord,
    helpful: Iterable[tuple[str, Claim]],
    nearby: Iterable[Claim],
    at: Instant,
) -> Sequence[ClaimEvent | Distilled]:
    """Decide what an ended mission proves, disproves and teaches, and sum it up in its one distillate.

    `helpful` has each claim that one of its agents marked, with that agent. `nearby` are the lessons of its paths.
    """
    mission, decided, lessons = record.mission, list[ClaimEvent](), []

    def current(claim: Claim) -> Claim:
        for event in decided:
            claim = evolve(claim, event) if event.claim_id == claim.claim_id else claim
        return claim

    for agent, marked in helpful:
        decided += helped(current(marked), record, agent, at)
    for lesson in filter(None, map(claims.get, contradicted(record, nearby))):
        decided += disproved(current(lesson), record, at)
    for fact in facts_of(record):
        if claim := claims.get(fact.claim_id):
            decided += observed_again(current(claim), record, at)
            lessons.append(Lesson(claim.claim_id, claim.text))
        else:
            text = admit_required(fact.text, "claim").strip()
            said = Statement(text, record.worker, ClaimKind.PROCESS, fact.subject, mission.mission_id)
            claim_id, authored = author(claims, mission.brain_id, said, at, fact.claim_id)
            decided += authored
            lessons.append(Lesson(claim_id, claim.text if (claim := claims.get(claim_id)) else text))
    distillate = record.distillate(tuple(lessons))
    return [*decided, Distilled(mission.mission_id, mission.brain_id, distillate, record.hands, at=at)]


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
