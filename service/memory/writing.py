"""What an agent or a person does to claims by hand."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import asdict

from remit.domain.callers import Caller
from remit.domain.limits import within
from remit.domain.memory import merging, promotion
from remit.domain.memory.events import ClaimDemoted, ClaimTried, Feedback, Pin
from remit.domain.memory.evidence import MAX_EVIDENCE, is_testimony, not_evidence
from remit.domain.memory.state import DEFAULT_CONFIDENCE, MEDULLA, Claim
from remit.domain.memory.verification import require_in_effect
from remit.domain.notes import ClaimKind, ClaimState
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import admit_required
from remit.service.app import App
from remit.service.brains.binding import Binding, bind, sight
from remit.service.memory.authoring import author_claim
from remit.service.memory.reader import Reader
from remit.service.memory.views import ClaimView, claim_view
from remit.service.ports.log import Transaction


class Added(ClaimView, frozen=True, kw_only=True):
    deduped: bool
    """The brain already had this statement."""


def add(
    app: App,
    caller: Caller,
    text: str,
    evidence: Sequence[str] = (),
    kind: ClaimKind = ClaimKind.CODE,
    confidence: float = DEFAULT_CONFIDENCE,
) -> Added:
    within("list of evidence", len(evidence), MAX_EVIDENCE, "files")
    binding = bind(app, caller)
    brain_id = binding.brain.brain_id
    pins = tuple(dict.fromkeys(_pin(app, caller, binding, typed) for typed in evidence))
    with _writing(app, caller, binding) as (log, reader):
        before = reader.claims.count(brain_id, kind)
        claim = author_claim(log, brain_id, text, caller.agent, kind=kind, evidence=pins, confidence=confidence)
        deduped = reader.claims.count(brain_id, kind) == before
    return Added(**asdict(_shown(app, caller, binding, claim.claim_id)), deduped=deduped)


def learn(app: App, caller: Caller, typed: str, feedback: Feedback) -> ClaimView:
    binding = bind(app, caller)
    with _writing(app, caller, binding) as (log, reader):
        claim = _at_hand(reader, typed)
        require_in_effect(claim)
        if claim.state is not ClaimState.WRONG:
            log.append(ClaimTried(claim.claim_id, binding.brain.brain_id, feedback, caller.agent, at=log.now))
    return _shown(app, caller, binding, claim.claim_id)


def promote(app: App, caller: Caller, typed: str, reason: str) -> ClaimView:
    """The answer is the copy in the medulla."""
    reason, binding = admit_required(reason, "reason").strip(), bind(app, caller)
    with _writing(app, caller, binding) as (log, reader):
        brain = reader.brains[binding.brain.brain_id]
        promotion.require_open(brain)
        claim = _at_hand(reader, typed)
        promotion.require_promotable(claim, reader.state(claim))
        rivals = {rival: reader.state(rival) for rival in reader.claims.stating(MEDULLA, claim.text)}
        in_sight = {rival: state for rival, state in rivals.items() if reader.reaches(rival)}
        log.append(*promotion.promote(claim, brain, in_sight, caller.agent, reason, log.now))
    return _shown(app, caller, binding, promotion.copy_id_of(claim.claim_id))


def demote(app: App, caller: Caller, typed: str) -> ClaimView:
    """By the id of the copy, or of its original."""
    binding = bind(app, caller)
    with _writing(app, caller, binding) as (log, reader):
        claim = _at_hand(reader, typed)
        copy = claim if claim.shelf == MEDULLA else reader.claims.claims.get(promotion.copy_id_of(claim.claim_id))
        if copy is None:
            message = f"{claim.claim_id} is not in the medulla."
            raise Refusal(Code.INVALID_INPUT, message, "See `remit memory list --tier medulla`.")
        if copy.state is not ClaimState.DEMOTED:
            log.append(ClaimDemoted(copy.claim_id, binding.brain.brain_id, caller.agent, at=log.now))
    return _shown(app, caller, binding, copy.claim_id)


def consolidate(app: App, caller: Caller, typed: Sequence[str]) -> ClaimView:
    within("list of claims", len(typed), merging.MAX_CHILDREN, "claims")
    binding = bind(app, caller)
    with _writing(app, caller, binding) as (log, reader):
        children = list(dict.fromkeys(_at_hand(reader, name) for name in typed))
        proposal = merging.propose(children, binding.brain.brain_id, caller.agent, log.now)
        known = reader.claims.claims.get(proposal.claim_id)
        if known is None or known.state in (ClaimState.DEMOTED, ClaimState.OUTDATED):
            log.append(proposal)
    return _shown(app, caller, binding, proposal.claim_id)


def approve(app: App, caller: Caller, typed: str) -> ClaimView:
    binding = bind(app, caller)
    with _writing(app, caller, binding) as (log, reader):
        merge = _at_hand(reader, typed)
        log.append(merging.approve(merge, binding.brain.brain_id, caller.agent, log.now))
    return _shown(app, caller, binding, merge.claim_id)


def _shown(app: App, caller: Caller, binding: Binding, claim_id: str) -> ClaimView:
    """Its evidence is read from disk, so this waits until the lock is free again."""
    with app.log.read() as view:
        reader = Reader(app, view, sight(app, view, caller), binding.checkout.root)
        return claim_view(reader, reader.find(claim_id))


@contextmanager
def _writing(app: App, caller: Caller, binding: Binding) -> Iterator[tuple[Transaction, Reader]]:
    with app.log.transaction() as log:
        yield log, Reader(app, log, sight(app, log, caller), binding.checkout.root)


def _at_hand(reader: Reader, typed: str) -> Claim:
    """Another brain's own claims can be read, but only that brain changes or shares them."""
    claim = reader.find(typed)
    if claim.shelf not in (MEDULLA, reader.sight.own):
        message = f"{claim.claim_id} belongs to the brain {reader.brains[claim.brain_id].name}."
        raise Refusal(Code.BRAIN_MISMATCH, message, "Run it in that brain.", claim_id=claim.claim_id)
    return claim


def _pin(app: App, caller: Caller, binding: Binding, typed: str) -> Pin:
    root = binding.checkout.root
    try:
        path = app.places.repository_path(binding.checkout, caller.cwd, typed)
    except Refusal:
        raise not_evidence(typed) from None
    digest = None if ".git" in path.split("/") else app.places.digest(root, path)
    if digest is None or is_testimony(app.places.read(root, path) or ""):
        raise not_evidence(typed)
    return Pin(binding.brain.brain_id, path, digest)
