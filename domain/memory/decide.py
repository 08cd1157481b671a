"""What follows from writing a claim, trying it, ruling on it and serving it."""

from collections.abc import Iterable
from typing import Protocol

from msgspec.structs import replace

from remit.domain.instants import DAY, Instant, elapsed
from remit.domain.memory import events
from remit.domain.memory.events import ClaimEvent, Feedback, Pin, Subject
from remit.domain.memory.state import DEFAULT_CONFIDENCE, Claim, claim_id_of, statement_of, union
from remit.domain.notes import ClaimKind, ClaimState
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import admit_required
from remit.domain.stamps import Stamp
from remit.domain.values import Value

MAX_SUBJECT_PATHS = 20


class Statement(Value, frozen=True):
    """What someone wants remembered."""

    text: str
    author: str | None
    kind: ClaimKind = ClaimKind.CODE
    subject: Subject = Subject()
    source: str | None = None
    """The mission or delegation that left it."""
    evidence: tuple[Pin, ...] = ()
    confidence: float = DEFAULT_CONFIDENCE
    clone_id: str | None = None


class KnownClaims(Protocol):
    """The claims on the record, as the rules look them up."""

    def get(self, claim_id: str) -> Claim | None: ...

    def stating(self, shelf: str, text: str) -> list[Claim]: ...

    def was_served(self, brain_id: str, claim_id: str) -> bool: ...


def author(
    claims: KnownClaims, brain_id: str, said: Statement, at: Instant, claim_id: str | None = None
) -> tuple[str, list[ClaimEvent]]:
    """Write a claim, or restate the one that already says this. It gives that claim's id with the events.

    A lesson brings its own `claim_id`, since it is known by its fact and not by its words.
    """
    text = admit_required(said.text, "claim").strip()
    if not 0 <= said.confidence <= 1:
        raise Refusal(Code.INVALID_INPUT, "A confidence is a number from 0 to 1.", "Give one such as 0.7.")
    claim_id = claim_id or claim_id_of(brain_id, statement_of(text))
    while (taken := claims.get(claim_id)) and taken.brain_id != brain_id:  # It has moved to another brain.
        claim_id = claim_id_of(claim_id)
    same_words = (claim for claim in claims.stating(brain_id, text) if not claim.children)
    if known := claims.get(claim_id) or next(same_words, None):
        return known.claim_id, _restate(known, said.author, said.evidence, at)
    subject = replace(said.subject, paths=said.subject.paths[:MAX_SUBJECT_PATHS])
    content = (text, said.kind, said.author, said.confidence, said.evidence, subject, said.source, said.clone_id)
    return claim_id, [events.ClaimAuthored(claim_id, brain_id, *content, at=at)]


def _restate(claim: Claim, by: str | None, evidence: tuple[Pin, ...], at: Instant) -> list[ClaimEvent]:
    """Renew an unproved claim that is made again. That cannot refresh a proof, or clear a claim that was refuted."""
    cited = {pin.path for pin in evidence}
    pins = union((pin for pin in claim.evidence if pin.path not in cited), evidence)
    news = set(pins) != set(claim.evidence) or elapsed(claim.confirmed_at, at) >= DAY
    renewed = claim.state is ClaimState.UNPLACED or (news and claim.state is ClaimState.AUTHORED)
    return [events.ClaimRestated(claim.claim_id, claim.brain_id, by, pins, at=at)] if renewed else []


def give_feedback(claim: Claim, brain_id: str, feedback: Feedback, by: str | None, at: Instant) -> list[ClaimEvent]:
    """Record that a claim helped or is wrong. Once it is marked wrong, only the owner's ruling changes it."""
    _require_in_effect(claim)
    return [] if claim.state is ClaimState.WRONG else [events.ClaimTried(claim.claim_id, brain_id, feedback, by, at=at)]


def rule(
    claim: Claim, holds: bool, evidence: tuple[Pin, ...], stamp: Stamp, at: Instant, parts: Iterable[Claim] = ()
) -> events.ClaimRuled:
    """Record the owner's word that a claim holds, on its evidence as it stands today, or that it is wrong.

    A merge repeats the words of its `parts`, so it cannot hold while one of them is wrong.
    """
    _require_in_effect(claim)
    if holds and (wrong := next((part for part in parts if part.state is ClaimState.WRONG), None)):
        message = f"{claim.claim_id} repeats the words of {wrong.claim_id}, which is marked wrong."
        next_move = "If those words hold, verify that claim first."
        raise Refusal(Code.INVALID_TRANSITION, message, next_move, claim_id=wrong.claim_id, state=wrong.state)
    return events.ClaimRuled(claim.claim_id, claim.brain_id, holds, evidence, stamp, at=at)


def serve(
    claims: KnownClaims, claim_ids: Iterable[str], brain_id: str, agent: str | None, at: Instant
) -> list[events.ClaimServed]:
    """Record the first time that each claim reaches a brain."""
    return [
        events.ClaimServed(name, brain_id, agent, at=at) for name in claim_ids if not claims.was_served(brain_id, name)
    ]


def _require_in_effect(claim: Claim) -> None:
    if not claim.in_effect:
        message = f"{claim.claim_id} is {claim.state}, so it is not in effect."
        raise Refusal(Code.INVALID_TRANSITION, message, "See `remit memory list`.", state=claim.state)
