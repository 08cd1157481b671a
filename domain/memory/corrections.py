"""What becomes of the claims that a grade left, once that grade is corrected."""

from collections.abc import Iterable

from msgspec.structs import replace

from remit.domain.instants import Instant
from remit.domain.memory.decide import MAX_SUBJECT_PATHS, KnownClaims, Statement, author
from remit.domain.memory.events import ClaimCorrected, ClaimEvent
from remit.domain.memory.lessons import facts_of
from remit.domain.memory.mission_record import MissionRecord
from remit.domain.memory.state import Claim
from remit.domain.notes import ClaimKind, ClaimState


def withdraw(claims: KnownClaims, claim_ids: Iterable[str], source: str, at: Instant) -> list[ClaimEvent]:
    """Outdate the claims that the corrected grade no longer leaves."""
    found = filter(None, map(claims.get, claim_ids))
    mere = (claim for claim in found if _rests_only_on(claim, source) and claim.stands)
    return [ClaimCorrected(each.claim_id, each.brain_id, False, each.author, each.subject, at=at) for each in mere]


def author_again(
    claims: KnownClaims, brain_id: str, said: Statement, at: Instant, claim_id: str | None = None
) -> tuple[str, list[ClaimEvent]]:
    """Write a claim of the corrected grade. One that an earlier grade left gets today's author and subject."""
    claim_id, events = author(claims, brain_id, said, at, claim_id)
    if (known := claims.get(claim_id)) is None:
        return claim_id, events
    subject = replace(said.subject, paths=said.subject.paths[:MAX_SUBJECT_PATHS])
    is_current = known.stands and (known.author, known.subject) == (said.author, subject)
    if is_current or not _rests_only_on(known, said.source):
        return claim_id, []
    return claim_id, [ClaimCorrected(claim_id, brain_id, True, said.author, subject, at=at)]


def relearn(claims: KnownClaims, before: MissionRecord, after: MissionRecord, at: Instant) -> list[ClaimEvent]:
    """Withdraw the lessons that a mission left only because of its wrong grade, and write those that it missed."""
    mission, earlier = after.mission, {fact.claim_id for fact in facts_of(before)}
    facts = facts_of(after)
    decided = withdraw(claims, sorted(earlier - {fact.claim_id for fact in facts}), mission.mission_id, at)
    for fact in facts:
        if fact.claim_id not in earlier:
            said = Statement(fact.text, after.worker, ClaimKind.PROCESS, fact.subject, mission.mission_id)
            decided += author_again(claims, mission.brain_id, said, at, fact.claim_id)[1]
    return decided


def _rests_only_on(claim: Claim, source: str | None) -> bool:
    """Whether nothing but that source speaks for or against it: nobody has proved, repeated or refuted it."""
    unjudged = claim.state in (ClaimState.AUTHORED, ClaimState.OUTDATED)
    return claim.source == source and unjudged and len(claim.voices) <= 1
