"""Promoting a claim to the medulla, and taking it back."""

from collections.abc import Mapping

from msgspec.structs import replace

from remit.domain.brains.state import Brain
from remit.domain.instants import Instant
from remit.domain.memory.events import ClaimDemoted, ClaimPromoted, Proof
from remit.domain.memory.state import MEDULLA, Claim, claim_id_of
from remit.domain.notes import ClaimOrigin, ClaimState, Tier
from remit.domain.refusals import Code, Refusal

OWNER = "owner"
"""The promoter's name, when the owner promotes in the Hall."""


def copy_id_of(claim_id: str) -> str:
    return claim_id_of(MEDULLA, claim_id)


def require_own(claim: Claim, brain_id: str | None, owner: Brain) -> None:
    """Refuse another brain's own claim. It can be read, but only that brain changes or shares it."""
    if claim.shelf not in (MEDULLA, brain_id):
        message = f"{claim.claim_id} belongs to the brain {owner.name}."
        raise Refusal(Code.BRAIN_MISMATCH, message, "Run it in that brain.", claim_id=claim.claim_id)


def require_open(brain: Brain) -> None:
    if brain.isolated:
        message = f"The brain {brain.name} is isolated, so nothing of it crosses."
        raise Refusal(Code.ISOLATED_BRAIN, message, "Only the owner lifts isolation, in the Hall.", brain=brain.name)


def promote(
    claim: Claim, states: Mapping[Claim, ClaimState], brain: Brain, by: str | None, reason: str | None, at: Instant
) -> list[ClaimPromoted]:
    """Copy a verified claim to the medulla, unless its copy there is current.

    `states` says how it reads today, and how each claim of the medulla with the same statement does. So a verified
    claim that has gone stale does not cross.
    """
    if claim.shelf == MEDULLA:
        message = f"{claim.claim_id} is already in the medulla."
        raise Refusal(Code.INVALID_INPUT, message, "Promote one of this brain's own claims.", claim_id=claim.claim_id)
    if states[claim] is not ClaimState.VERIFIED:
        raise _not_verified(claim, states[claim])
    rivals = {rival: state for rival, state in states.items() if rival != claim}
    copy_id = copy_id_of(claim.claim_id)
    for rival, state in rivals.items():
        if state is ClaimState.VERIFIED and _strength(rival) > _strength(claim):
            raise Refusal(
                Code.WOULD_DOWNGRADE,
                f"The medulla already holds this statement more strongly, as {rival.claim_id}.",
                f"Leave it, or run `remit memory demote {rival.claim_id}` first.",
                claim_id=rival.claim_id,
                confidence=rival.confidence,
                proof=rival.proof,
            )
    fresh = (rival for rival, state in rivals.items() if state is ClaimState.VERIFIED)
    if any(rival.claim_id == copy_id and _is_current(rival, claim) for rival in fresh):
        return []
    others = tuple(rival.claim_id for rival in rivals if rival.stands and rival.claim_id != copy_id)
    origin = ClaimOrigin(brain.name, brain.brain_id, claim.claim_id, by, at, reason)
    return [ClaimPromoted(copy_id, brain.brain_id, origin, others, at=at)]


def is_promotable(claim: Claim, state: ClaimState, copy: Claim | None, brain: Brain) -> bool:
    """Whether to offer a promotion: the claim reads as verified, may leave its brain, and has no current copy."""
    may_cross = claim.shelf != MEDULLA and not brain.isolated
    return may_cross and state is ClaimState.VERIFIED and not (copy and _is_current(copy, claim))


def demote(claim: Claim, copy: Claim | None, brain_id: str, by: str | None, at: Instant) -> list[ClaimDemoted]:
    """Take the copy of a claim out of the medulla."""
    if copy is None:
        message = f"{claim.claim_id} is not in the medulla."
        raise Refusal(Code.INVALID_INPUT, message, "See `remit memory list --tier medulla`.")
    return [] if copy.state is ClaimState.DEMOTED else [ClaimDemoted(copy.claim_id, brain_id, by, at=at)]


def copy_of(claim: Claim, event: ClaimPromoted) -> Claim:
    """Make the medulla's copy: the statement and its proof, without the mission, block and paths of its brain."""
    return replace(
        claim,
        claim_id=event.claim_id,
        tier=Tier.MEDULLA,
        subject=replace(claim.subject, paths=(), block_id=None),
        source=None,
        origins=(event.origin, *claim.origins),
        children=(),
        merged_into=None,
        derived=(),
    )


def _is_current(copy: Claim, original: Claim) -> bool:
    return copy.stands and copy.confirmed_at >= original.confirmed_at


def _strength(claim: Claim) -> tuple[bool, float]:
    """Rank a proof: the owner's word outranks a measurement, and then the higher confidence wins."""
    return claim.proof is Proof.OWNER, claim.confidence


def _not_verified(claim: Claim, state: ClaimState) -> Refusal:
    return Refusal(
        Code.NOT_VERIFIED,
        f"{claim.claim_id} is {state}, and only a verified claim crosses.",
        "Ask the owner to verify it in the Hall, or wait for another agent's mission to bear it out.",
        claim_id=claim.claim_id,
        state=state,
    )
