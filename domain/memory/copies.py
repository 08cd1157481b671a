"""A claim and its copy in the medulla are one statement, so what is found of either holds for both."""

from collections.abc import Iterable, Iterator

from remit.domain.brains.state import Brain
from remit.domain.memory.decide import KnownClaims
from remit.domain.memory.events import ClaimEvent, ClaimMeasured, ClaimRuled, ClaimTried
from remit.domain.memory.promotion import copy_id_of
from remit.domain.memory.state import Claim, evolve


def original_of(claims: KnownClaims, claim: Claim) -> Claim:
    """Find the claim of which this is the copy. Any other claim is its own original."""
    return (claims.get(claim.origins[0].claim_id) if claim.is_copy else None) or claim


def twin_of(claims: KnownClaims, claim: Claim) -> Claim | None:
    """Find a copy's original, or an original's copy unless that was taken back."""
    twin = original_of(claims, claim) if claim.is_copy else claims.get(copy_id_of(claim.claim_id))
    return twin if twin and twin.in_effect else None


def evolve_twin(twin: Claim, event: ClaimEvent) -> Claim | None:
    """Apply to a claim what was found of its twin, or give None if the event concerns only that one.

    Only the owner raises a copy that has fallen, since nothing crosses by itself.
    """
    is_proof = isinstance(event, ClaimMeasured) and event.proof is not None and twin.stands
    return evolve(twin, event) if is_proof or isinstance(event, ClaimRuled | ClaimTried) else None


def parts_of(claims: KnownClaims, claim: Claim) -> Iterator[Claim]:
    """Yield the claims whose words a merge, or the copy of one, repeats, however deeply."""
    for child in filter(None, map(claims.get, original_of(claims, claim).children)):
        yield from parts_of(claims, child)
        yield child


def still_saying(claims: KnownClaims, wrong: Claim, brains: Iterable[Brain]) -> list[Claim]:
    """Find the originals that keep a wrong claim's words in packets: its parts, and other brains' same statement."""
    same = (claim for brain in brains for claim in claims.stating(brain.brain_id, wrong.text))
    found = (original_of(claims, claim) for claim in (*parts_of(claims, wrong), *same))
    return list(dict.fromkeys(claim for claim in found if claim.stands))
