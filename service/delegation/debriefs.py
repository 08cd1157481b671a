"""Grading what an agent did, exactly once."""

from msgspec.structs import asdict, replace

from remit.domain.callers import Caller, admit_name
from remit.domain.delegation.events import Debriefed
from remit.domain.delegation.grades import Grade, Seen
from remit.domain.delegation.grading import grade, non_claims_of
from remit.domain.delegation.last_message import LastMessage, read_last_message
from remit.domain.delegation.learned_paths import Learned
from remit.domain.delegation.state import Delegation
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import admit
from remit.projections.delegations import Delegations
from remit.service.app import App
from remit.service.brains.binding import bind, sight_by_id
from remit.service.delegation.debrief_claims import learn
from remit.service.delegation.lookup import load_delegation, resolve
from remit.service.delegation.observe import DebriefRequest, observe

__all__ = ["Debrief", "DebriefRequest", "debrief"]


class Debrief(Grade, frozen=True):
    delegation_id: str
    subagent: str | None
    deviations: tuple[str, ...]
    findings: tuple[str, ...]
    learned: Learned
    non_claims: tuple[str, ...]
    seen: Seen

    @classmethod
    def of(cls, event: Debriefed) -> "Debrief":
        return cls(
            **asdict(event.grade),
            delegation_id=event.delegation_id,
            subagent=event.subagent,
            deviations=event.deviations,
            findings=event.findings,
            learned=event.learned,
            non_claims=tuple(non_claims_of(event.seen)),
            seen=event.seen,
        )


def debrief(app: App, caller: Caller, request: DebriefRequest) -> Debrief:
    said = read_last_message(admit(request.report or "", "report"))
    stated = (admit(finding, "finding").strip() for finding in request.findings)
    findings = tuple(dict.fromkeys(filter(None, (*said.findings, *stated))))
    delegation = _find(app, caller, request, said)
    delegation.require_ungraded()  # Checked again under the lock; this spares a second run of --verify.
    name = delegation.delegation_id
    subagent = delegation.packet.subagent if request.subagent is None else admit_name(request.subagent)
    seen = observe(app, caller, delegation, request, request.outcome or said.outcome)
    with app.log.transaction() as log:
        delegation = load_delegation(log, name)
        delegation.require_ungraded()
        siblings = log.of(Delegations).siblings(name, seen.worktree or delegation.baseline.root)
        seen = replace(seen, siblings=siblings, expired=delegation.expired(log.now))
        graded = grade(delegation.packet, seen)
        draft = Debriefed(
            name,
            delegation.brain_id,
            seen,
            graded,
            subagent,
            caller.agent,
            said.deviations,
            findings,
            Learned(),
            at=log.now,
        )
        event = replace(draft, learned=learn(log, delegation.packet, draft))
        log.append(event)
    return Debrief.of(event)


def _find(app: App, caller: Caller, request: DebriefRequest, said: LastMessage) -> Delegation:
    typed = said.delegation_id if request.delegation_id is None else request.delegation_id
    if typed is None:
        typed = _only_live(app, caller)
    with app.log.read() as view:
        delegation = load_delegation(view, resolve(view, sight_by_id(app, view, caller), typed))
    if said.delegation_id and not request.id_is_certain and not delegation.delegation_id.startswith(said.delegation_id):
        raise Refusal(
            Code.REPORT_MISMATCH,
            f"The report is for {said.delegation_id}, not for {delegation.delegation_id}.",
            "Give the report that belongs to this delegation, or leave the id out to use the report's.",
            delegation_id=delegation.delegation_id,
            report_id=said.delegation_id,
        )
    return delegation


def _only_live(app: App, caller: Caller) -> str:
    binding = bind(app, caller)
    with app.log.read() as view:
        live = view.of(Delegations).live(binding.brain.brain_id, view.now)
    bound = [row for row in live if row.worktree]
    # From a worktree that was made for the agent, the delegation is still bound to the one it was made in.
    found = [row.delegation_id for row in [row for row in bound if row.worktree == binding.checkout.root] or bound]
    if not found:
        raise Refusal(Code.UNKNOWN_DELEGATION, "No delegation is live here.", "Name one from `remit delegations`.")
    if len(found) > 1:
        raise Refusal(Code.AMBIGUOUS_ID, "More than one delegation is live here.", "Name one.", matches=found[:10])
    return found[0]
