"""Promoting a claim to the medulla, and taking it back."""

from collections.abc import Iterable

from msgspec.structs import replace

from remit.domain.brains.brain import Brain
from remit.domain.instants import Instant
from remit.domain.memory.claim import MEDULLA, Claim, claim_id_of
from remit.domain.memory.events import ClaimPromoted, Proof
from remit.domain.memory.notes import Origin, State, Tier
from remit.domain.refusals import Code, Refusal


def copy_id_of(claim_id: str) -> str:
    return claim_id_of(MEDULLA, claim_id)


def require_open(brain: Brain) -> None:
    if brain.isolated:
        message = f"The brain {brain.name} is isolated, so nothing of it crosses."
        raise Refusal(Code.ISOLATED_BRAIN, message, "Only the owner lifts isolation, in the Hall.", brain=brain.name)


def promote(
    claim: Claim, state: State, brain: Brain, rivals: Iterable[Claim], by: str | None, reason: str, at: Instant
) -> ClaimPromoted:
    """`state` is how the claim reads today, and `rivals` are the medulla's claims of the same statement."""
    require_open(brain)
    if claim.shelf != brain.brain_id:
        message = f"{claim.claim_id} is not one of this brain's own claims."
        raise Refusal(Code.BRAIN_MISMATCH, message, "Promote a claim in its own brain.", claim_id=claim.claim_id)
    if state is not State.VERIFIED:
        raise Refusal(
            Code.NOT_VERIFIED,
            f"{claim.claim_id} is {state}, and only a verified claim crosses.",
            "Ask the owner to verify it in the Hall, or wait for another agent's mission to bear it out.",
            claim_id=claim.claim_id,
            state=state,
        )
    for rival in rivals:
        if _outranks(rival, claim, at):
            raise Refusal(
                Code.WOULD_DOWNGRADE,
                f"The medulla already holds this statement more strongly, as {rival.claim_id}.",
                f"Leave it, or run `remit memory demote {rival.claim_id}` first.",
                claim_id=rival.claim_id,
                confidence=rival.confidence,
                proof=rival.proof,
            )
    origin = Origin(brain.name, brain.brain_id, claim.claim_id, by, at, reason)
    return ClaimPromoted(copy_id_of(claim.claim_id), brain.brain_id, origin, at=at)


def copy_of(claim: Claim, event: ClaimPromoted) -> Claim:
    """The statement and its proof cross. The mission, block and paths that it came from stay at home."""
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


def _outranks(rival: Claim, claim: Claim, now: Instant) -> bool:
    """The owner's word outranks a measurement, and between equal proofs the higher confidence does."""
    if rival.state is not State.VERIFIED or rival.lapsed(now):
        return False
    return (rival.proof is Proof.OWNER, rival.confidence) > (claim.proof is Proof.OWNER, claim.confidence)
