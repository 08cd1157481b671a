"""The owner's word on a claim, and on a brain's isolation."""

from remit.domain.brains.events import IsolationLifted
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.memory.events import ClaimRuled
from remit.domain.memory.verification import require_in_effect
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp
from remit.projections.brains import Brains
from remit.projections.claims import Claims
from remit.service.app import App
from remit.service.memory.reader import Reader


def rule_on_claim(app: App, claim_id: str, stamp: Stamp, *, holds: bool) -> None:
    """Verify a claim, on its evidence as it stands today, or mark it wrong."""
    with app.log.read() as view:
        reader = Reader(app, view, OWNERS_SIGHT)
        claim = reader.find(claim_id)
        evidence = reader.repinned(claim)
    with app.log.transaction() as log:
        require_in_effect(log.of(Claims)[claim.claim_id])
        log.append(ClaimRuled(claim.claim_id, claim.brain_id, holds, evidence, stamp, at=log.now))


def lift_isolation(app: App, brain_id: str, stamp: Stamp) -> None:
    """What the brain promoted before it was isolated shows again."""
    with app.log.transaction() as log:
        brain = log.of(Brains).named(brain_id)
        if brain is None:
            raise Refusal(Code.UNKNOWN_BRAIN, "There is no such brain.", "See `remit brain list`.")
        if brain.isolated:
            log.append(IsolationLifted(brain.brain_id, stamp, at=log.now))
