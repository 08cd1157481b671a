"""Grading what an agent did, exactly once."""

from msgspec.structs import asdict, replace

from remit.domain.callers import Caller, admit_name
from remit.domain.delegation import decide
from remit.domain.delegation.grades import Grade, Seen
from remit.domain.delegation.grading import non_claims_of
from remit.domain.delegation.last_message import read_last_message
from remit.domain.delegation.learned_paths import Learned
from remit.domain.delegation.state import Delegation
from remit.domain.memory.decide import Statement
from remit.domain.memory.events import Subject
from remit.domain.secrets import admit
from remit.projections.delegations import Delegations
from remit.service.app import App
from remit.service.brains.binding import bind, sight_by_id
from remit.service.delegation.lookup import load_delegation, resolve
from remit.service.delegation.observe import DebriefRequest, observe
from remit.service.memory.commands import author_claim

__all__ = ["Debrief", "DebriefRequest", "debrief"]


class Debrief(Grade, frozen=True):
    """The answer to a debrief: the grade, with what was seen, said and learned."""

    delegation_id: str
    subagent: str | None
    deviations: tuple[str, ...]
    findings: tuple[str, ...]
    learned: Learned
    non_claims: tuple[str, ...]
    seen: Seen


def debrief(app: App, caller: Caller, request: DebriefRequest) -> Debrief:
    said = read_last_message(admit(request.report or "", "report"))
    said = replace(said, findings=(*said.findings, *(admit(finding, "finding") for finding in request.findings)))
    delegation = _find(app, caller, said.delegation_id if request.delegation_id is None else request.delegation_id)
    if not request.id_is_certain:
        decide.require_own_report(delegation, said)
    decide.require_ungraded(delegation)  # Checked again under the lock; this spares a second run of --verify.
    name = delegation.delegation_id
    subagent = None if request.subagent is None else admit_name(request.subagent)
    seen = observe(app, caller, delegation, request, request.outcome or said.outcome)
    with app.log.transaction() as log:
        delegation = load_delegation(log, name)
        seen = replace(seen, siblings=log.of(Delegations).siblings(name, seen.worktree or delegation.baseline.root))
        event = decide.debrief(delegation, seen, said, subagent, caller.agent, log.now)
        claim_ids = {}
        for new in decide.claims_left(delegation.packet, event):
            statement = Statement(new.text, new.author, new.kind, Subject(new.paths), name)
            claim_ids[new] = author_claim(log, event.brain_id, statement)
        event = decide.cite_claims(event, claim_ids)
        log.append(event)
    return Debrief(
        **asdict(event.grade),
        delegation_id=name,
        subagent=event.subagent,
        deviations=event.deviations,
        findings=event.findings,
        learned=event.learned,
        non_claims=tuple(non_claims_of(event.seen)),
        seen=event.seen,
    )


def _find(app: App, caller: Caller, typed: str | None) -> Delegation:
    if typed is None:
        binding = bind(app, caller)
        with app.log.read() as view:
            typed = decide.only_live(view.of(Delegations).live(binding.brain.brain_id, view.now), binding.checkout.root)
    with app.log.read() as view:
        return load_delegation(view, resolve(view, sight_by_id(app, view, caller), typed))
