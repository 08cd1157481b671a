"""A claim in full, as recall and the Hall show it."""

from msgspec.structs import asdict

from remit.domain.instants import Instant
from remit.domain.memory.events import Proof
from remit.domain.memory.state import Claim
from remit.domain.notes import ClaimKind, Note
from remit.domain.values import Value
from remit.service.memory.reader import EvidenceState, Reader


class Cited(Value, frozen=True):
    brain: str
    path: str
    standing: EvidenceState


class ClaimView(Note, frozen=True, kw_only=True):
    brain: str
    kind: ClaimKind
    confidence: float
    proof: Proof | None
    evidence: tuple[Cited, ...]
    created_at: Instant
    confirmed_at: Instant
    children: tuple[str, ...]
    merged_into: str | None


def claim_view(reader: Reader, claim: Claim) -> ClaimView:
    current = reader.current(claim).claim_id
    return ClaimView(
        **asdict(reader.note(claim, whole=True)),
        brain=reader.brains[claim.brain_id].name,
        kind=claim.kind,
        confidence=claim.confidence,
        proof=claim.proof,
        evidence=tuple(Cited(reader.brains[p.brain_id].name, p.path, reader.standing(p)) for p in claim.evidence),
        created_at=claim.created_at,
        confirmed_at=claim.confirmed_at,
        children=claim.children,
        merged_into=None if current == claim.claim_id else current,
    )
