"""The one door through which a claim is written."""

from remit.domain.memory.events import ClaimAuthored, Pin, Subject
from remit.domain.memory.state import DEFAULT_CONFIDENCE, Claim, born, claim_id_of, restate, statement_of
from remit.domain.notes import ClaimKind
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import admit_required
from remit.projections.claims import Claims
from remit.service.ports.log import Transaction

MAX_SUBJECT_PATHS = 20


def author_claim(
    log: Transaction,
    brain_id: str,
    text: str,
    author: str | None,
    *,
    kind: ClaimKind = ClaimKind.CODE,
    paths: tuple[str, ...] = (),
    source: str | None = None,
    evidence: tuple[Pin, ...] = (),
    confidence: float = DEFAULT_CONFIDENCE,
    block_id: str | None = None,
    runner_id: str | None = None,
    claim_id: str | None = None,
) -> Claim:
    """Write a claim, or return the one that already says this.

    `paths`, `block_id` and `runner_id` name the work that it fits. `source` is the mission or delegation that left it.
    A lesson gives its own `claim_id`, since it is known by its fact and not by its words.
    """
    text = admit_required(text, "claim").strip()
    if not 0 <= confidence <= 1:
        raise Refusal(Code.INVALID_INPUT, "A confidence is a number from 0 to 1.", "Give one such as 0.7.")
    claims = log.of(Claims)
    claim_id = claim_id or claim_id_of(brain_id, statement_of(text))
    stated = (claim for claim in claims.stating(brain_id, text) if not claim.children)
    if known := claims.claims.get(claim_id) or next(stated, None):
        log.append(*restate(known, author, evidence, log.now))
        return claims[known.claim_id]
    subject = Subject(paths[:MAX_SUBJECT_PATHS], block_id, runner_id)
    event = ClaimAuthored(claim_id, brain_id, text, kind, author, confidence, evidence, subject, source, at=log.now)
    log.append(event)
    return born(event)
