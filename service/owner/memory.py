"""The owner's word on a claim."""

from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.memory import decide
from remit.domain.stamps import Stamp
from remit.projections.claims import Claims
from remit.service.app import App
from remit.service.memory.reader import ClaimReader


def rule_on_claim(app: App, claim_id: str, stamp: Stamp, *, holds: bool) -> None:
    """Verify a claim, on its evidence as it stands today, or mark it wrong."""
    with app.log.read() as view:
        reader = ClaimReader(app, view, OWNERS_SIGHT)
        claim = reader.find(claim_id)
        evidence = reader.repinned(claim)
    with app.log.transaction() as log:
        log.append(decide.rule(log.of(Claims)[claim.claim_id], holds, evidence, stamp, log.now))
