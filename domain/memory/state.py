"""A claim: one remembered statement, and how far it is proved."""

import unicodedata
from collections.abc import Iterable
from hashlib import sha256

from msgspec.structs import replace

from remit.domain.brains.sight import Sight
from remit.domain.ids import ID_DIGITS
from remit.domain.instants import DAY, Instant, elapsed
from remit.domain.memory.events import (
    ClaimAuthored,
    ClaimCorrected,
    ClaimDemoted,
    ClaimEvent,
    ClaimMeasured,
    ClaimMoved,
    ClaimRestated,
    ClaimRuled,
    ClaimTried,
    Feedback,
    MergeApproved,
    Pin,
    Proof,
    Subject,
)
from remit.domain.notes import ClaimKind, ClaimOrigin, ClaimState, Tier
from remit.domain.values import Value

STALE_AFTER_S = 30 * DAY
DEFAULT_CONFIDENCE = 0.5
MEDULLA = "medulla"
"""The shelf of promoted claims. Every other shelf is named by its brain's id."""


class FirstUse(Value, frozen=True):
    """The first time that another brain was served a claim of the medulla."""

    brain_id: str
    agent: str | None
    at: Instant


class Claim(Value, frozen=True):
    claim_id: str
    brain_id: str
    tier: Tier
    text: str
    kind: ClaimKind
    author: str | None
    confidence: float
    evidence: tuple[Pin, ...]
    subject: Subject
    source: str | None
    created_at: Instant
    confirmed_at: Instant
    state: ClaimState = ClaimState.AUTHORED
    proof: Proof | None = None
    origins: tuple[ClaimOrigin, ...] = ()
    """Every promotion that brought any of its words here."""
    children: tuple[str, ...] = ()
    merged_into: str | None = None
    derived: tuple[str, ...] = ()
    """The copies and merges that repeat its words, and so fall with it."""
    voices: tuple[str | None, ...] = ()
    """Whoever has stated it. None of them can prove it."""
    takings: tuple[FirstUse, ...] = ()

    @property
    def shelf(self) -> str:
        return MEDULLA if self.tier is Tier.MEDULLA else self.brain_id

    @property
    def is_copy(self) -> bool:
        """Whether a promotion made it. Whatever else is in the medulla is a merge of such copies."""
        return self.tier is Tier.MEDULLA and not self.children

    @property
    def stands(self) -> bool:
        return self.state in (ClaimState.AUTHORED, ClaimState.VERIFIED)

    @property
    def in_effect(self) -> bool:
        """Whether it is neither a merge that still waits nor a copy that was taken back."""
        return self.state not in (ClaimState.PROPOSED, ClaimState.DEMOTED)

    @property
    def givers(self) -> frozenset[str]:
        """The brains that promoted any of it."""
        return frozenset(origin.brain_id for origin in self.origins)

    def open_to(self, sight: Sight) -> bool:
        """Whether it may be shown. One isolated brain among those that had a hand in it hides all of it."""
        return all(map(sight.open_to, (self.brain_id, *self.givers))) and sight.shows(self.claim_id)

    def is_foreign_to(self, brain_id: str | None) -> bool:
        """Whether it stands in the medulla with words that another brain gave."""
        return self.shelf == MEDULLA and self.givers != {brain_id}

    def lapsed(self, now: Instant) -> bool:
        return elapsed(self.confirmed_at, now) >= STALE_AFTER_S


def statement_of(text: str) -> str:
    """Digest a text so that case, spacing and a closing full stop make no difference."""
    words = unicodedata.normalize("NFC", text).casefold().split()
    return sha256(" ".join(words).rstrip(".").encode()).hexdigest()[:32]


def claim_id_of(*identity: str) -> str:
    """Derive an id from what the claim is, so that making it twice makes one."""
    return "clm_" + sha256("\n".join(identity).encode()).hexdigest()[:ID_DIGITS]


def union(*evidence: Iterable[Pin]) -> tuple[Pin, ...]:
    return tuple(dict.fromkeys(pin for pins in evidence for pin in pins))


def born(event: ClaimAuthored) -> Claim:
    return Claim(
        claim_id=event.claim_id,
        brain_id=event.brain_id,
        tier=Tier.PROJECT,
        text=event.text,
        kind=event.kind,
        author=event.author,
        confidence=event.confidence,
        evidence=event.evidence,
        subject=event.subject,
        source=event.source,
        created_at=event.at,
        confirmed_at=event.at,
        voices=(event.author,),
    )


def evolve(claim: Claim, event: ClaimEvent) -> Claim:
    match event:
        case ClaimRestated() | ClaimCorrected() | ClaimMeasured() | MergeApproved() | ClaimMoved(unplaced=True) if (
            claim.state is ClaimState.WRONG
        ):
            # Only the owner reverses that. Older logs hold such events for an original whose copy alone had fallen.
            return claim
        case ClaimRestated(by=by, evidence=evidence):
            voices = tuple(dict.fromkeys((*claim.voices, by)))
            renewed = replace(claim, evidence=evidence, confirmed_at=event.at, voices=voices)
            return replace(renewed, state=ClaimState.AUTHORED, proof=None)
        case ClaimTried(feedback=Feedback.HELPED):
            return replace(claim, confirmed_at=event.at) if claim.stands else claim
        case ClaimTried() | ClaimRuled(holds=False):
            return replace(claim, state=ClaimState.WRONG, proof=None)
        case ClaimCorrected(holds=True, author=author):
            return replace(claim, state=ClaimState.AUTHORED, author=author, voices=(author,), subject=event.subject)
        case ClaimMeasured(proof=None) | ClaimCorrected():
            return replace(claim, state=ClaimState.OUTDATED, proof=None)
        case ClaimMeasured(proof=proof):
            strongest = Proof.OWNER if claim.proof is Proof.OWNER else proof
            return replace(claim, state=ClaimState.VERIFIED, proof=strongest, confirmed_at=event.at)
        case ClaimRuled(evidence=evidence):
            return replace(
                claim, state=ClaimState.VERIFIED, proof=Proof.OWNER, evidence=evidence, confirmed_at=event.at
            )
        case ClaimMoved(unplaced=True):
            return replace(claim, state=ClaimState.UNPLACED)
        case ClaimMoved(brain_id=brain_id):
            return _placed(claim, brain_id)
        case ClaimDemoted():
            return replace(claim, state=ClaimState.DEMOTED)
        case MergeApproved():
            return replace(claim, state=ClaimState.AUTHORED)
    return claim


def _placed(claim: Claim, brain_id: str) -> Claim:
    if claim.state is ClaimState.UNPLACED:
        claim = replace(claim, state=ClaimState.VERIFIED if claim.proof else ClaimState.AUTHORED)
    if brain_id == claim.brain_id:
        return claim
    pins = (replace(pin, brain_id=brain_id) if pin.brain_id == claim.brain_id else pin for pin in claim.evidence)
    return replace(claim, brain_id=brain_id, evidence=tuple(pins), merged_into=None)


def fallen(derived: Claim, state: ClaimState) -> Claim | None:
    """Give a copy or a merge the state of a claim that fell, so that refuted words do not ride on in it."""
    follows = derived.stands or derived.state is ClaimState.PROPOSED
    return replace(derived, state=state, proof=None) if follows else None
