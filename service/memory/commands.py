"""The commands that write, mark, promote and merge claims. Each gives the id of the claim that it ended on."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from remit.domain.callers import Caller
from remit.domain.limits import within
from remit.domain.memory import decide, merges, promotion
from remit.domain.memory.decide import Statement
from remit.domain.memory.events import Feedback, Pin
from remit.domain.memory.evidence import MAX_EVIDENCE, is_testimony, not_evidence
from remit.domain.memory.state import DEFAULT_CONFIDENCE, MEDULLA, Claim
from remit.domain.notes import ClaimKind
from remit.domain.refusals import Refusal
from remit.domain.secrets import admit_required
from remit.projections.claims import Claims
from remit.service.app import App
from remit.service.brains.binding import Binding, bind, sight
from remit.service.memory.reader import ClaimReader
from remit.service.ports.log import Transaction


def author_claim(log: Transaction, brain_id: str, said: Statement) -> str:
    """Write a claim inside the caller's transaction, or restate the one that already says this."""
    claim_id, events = decide.author(log.of(Claims), brain_id, said, log.now)
    log.append(*events)
    return claim_id


def add(
    app: App,
    caller: Caller,
    text: str,
    evidence: Sequence[str] = (),
    kind: ClaimKind = ClaimKind.CODE,
    confidence: float = DEFAULT_CONFIDENCE,
) -> tuple[str, bool]:
    """Write a claim that cites files, and say too whether the brain already had this statement."""
    within("list of evidence", len(evidence), MAX_EVIDENCE, "files")
    binding = bind(app, caller)
    brain_id = binding.brain.brain_id
    pins = tuple(dict.fromkeys(_pin(app, caller, binding, typed) for typed in evidence))
    said = Statement(text, caller.agent, kind, evidence=pins, confidence=confidence, clone_id=binding.clone_id)
    with app.log.transaction() as log:
        before = log.of(Claims).count(brain_id, kind)
        claim_id = author_claim(log, brain_id, said)
        return claim_id, log.of(Claims).count(brain_id, kind) == before


def learn(app: App, caller: Caller, typed: str, feedback: Feedback) -> str:
    with _transaction(app, caller) as (log, reader, brain_id):
        claim = _own_claim(reader, typed)
        log.append(*decide.give_feedback(claim, brain_id, feedback, caller.agent, log.now))
    return claim.claim_id


def promote(app: App, caller: Caller, typed: str, reason: str) -> str:
    reason = admit_required(reason, "reason").strip()
    with _transaction(app, caller) as (log, reader, brain_id):
        promotion.require_open(reader.brains[brain_id])
        return promote_claim(log, reader, _own_claim(reader, typed), caller.agent, reason)


def promote_claim(log: Transaction, reader: ClaimReader, claim: Claim, by: str | None, reason: str | None) -> str:
    """Promote inside the caller's transaction. `reader` has the sight of the claim's own brain."""
    alike = (claim, *filter(reader.reaches, reader.claims.stating(MEDULLA, claim.text)))
    states = {each: reader.state(each) for each in alike}
    log.append(*promotion.promote(claim, states, reader.brains[claim.brain_id], by, reason, log.now))
    return promotion.copy_id_of(claim.claim_id)


def demote(app: App, caller: Caller, typed: str) -> str:
    """Take a copy out of the medulla, by its own id or its original's."""
    with _transaction(app, caller) as (log, reader, brain_id):
        claim = _own_claim(reader, typed)
        copy_id = claim.claim_id if claim.shelf == MEDULLA else promotion.copy_id_of(claim.claim_id)
        log.append(*promotion.demote(claim, reader.claims.get(copy_id), brain_id, caller.agent, log.now))
    return copy_id


def consolidate(app: App, caller: Caller, typed: Sequence[str]) -> str:
    within("list of claims", len(typed), merges.MAX_CHILDREN, "claims")
    with _transaction(app, caller) as (log, reader, brain_id):
        children = list(dict.fromkeys(_own_claim(reader, name) for name in typed))
        merge_id = merges.merge_id_of(children, brain_id)
        log.append(*merges.propose(reader.claims.get(merge_id), children, brain_id, caller.agent, log.now))
    return merge_id


def approve(app: App, caller: Caller, typed: str) -> str:
    with _transaction(app, caller) as (log, reader, brain_id):
        merge = _own_claim(reader, typed)
        log.append(merges.approve(merge, brain_id, caller.agent, log.now))
    return merge.claim_id


@contextmanager
def _transaction(app: App, caller: Caller) -> Iterator[tuple[Transaction, ClaimReader, str]]:
    binding = bind(app, caller)
    with app.log.transaction() as log:
        yield log, ClaimReader(app, log, sight(app, log, caller), binding.checkout.root), binding.brain.brain_id


def _own_claim(reader: ClaimReader, typed: str) -> Claim:
    claim = reader.find(typed)
    promotion.require_own(claim, reader.sight.own, reader.brains[claim.brain_id])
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
