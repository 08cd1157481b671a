"""What has crossed between brains, read from the claims."""

from collections.abc import Iterator

from remit.domain.brains.sight import Sight
from remit.domain.instants import Instant
from remit.domain.memory.state import MEDULLA, Claim
from remit.domain.notes import ClaimState
from remit.domain.values import Value
from remit.projections.claims import Claims


class Reuse(Value, frozen=True):
    claim_id: str
    givers: frozenset[str]
    taker: str
    agent: str | None
    at: Instant


def crossed(claims: Claims, sight: Sight) -> list[Claim]:
    """All that the medulla has ever held. Each promotion is a deliberate act, so there are few."""
    return [claim for claim in claims.descending(MEDULLA) if claim.open_to(sight)]


def reuses(medulla: list[Claim], sight: Sight) -> Iterator[Reuse]:
    """One for each brain that was served another's claim, unless the claim has been marked wrong."""
    for claim in medulla:
        for taking in claim.takings if claim.state is not ClaimState.WRONG else ():
            if sight.open_to(taking.brain_id):
                yield Reuse(claim.claim_id, claim.givers - {taking.brain_id}, taking.brain_id, taking.agent, taking.at)
