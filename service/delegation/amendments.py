"""Correcting a grade, and the claims that it left."""

from msgspec.structs import replace

from remit.domain.callers import Caller, admit_name, require_owner
from remit.domain.delegation import amendments, decide
from remit.domain.delegation.amendments import Correction
from remit.domain.delegation.events import Amended
from remit.domain.delegation.grades import Seen, Source
from remit.domain.delegation.last_message import read_last_message
from remit.domain.delegation.recorded_paths import list_breaches
from remit.domain.delegation.state import Delegation
from remit.domain.memory import corrections
from remit.domain.secrets import admit, admit_required
from remit.projections.claims import Claims
from remit.projections.delegations import Delegations
from remit.service.app import App
from remit.service.delegation import debriefs
from remit.service.delegation.debriefs import Debrief, DebriefRequest
from remit.service.delegation.lookup import load_delegation
from remit.service.memory.distillates import correct_lessons
from remit.service.ports.log import Transaction


def amend(app: App, caller: Caller, typed: str, reason: str, request: DebriefRequest) -> Debrief:
    """Grade again with the request's facts. The worktree is read again if it names one, or gives no fact at all."""
    require_owner(caller, "amend a grade")
    reason = admit_required(reason, "reason").strip()
    delegation = debriefs.find(app, caller, typed)
    correction = _gather(app, caller, delegation, reason, request)
    name = delegation.delegation_id
    with app.log.transaction() as log:
        delegation = load_delegation(log, name)
        if (change := correction.change) and change.worktree:
            siblings = log.of(Delegations).siblings(name, change.worktree)
            correction = replace(correction, change=replace(change, siblings=siblings))
        whole = correction.change or amendments.require_graded(delegation).seen
        return _record(log, delegation, amendments.amend(delegation, correction, caller.agent, log.now), whole)


def regrade(app: App, caller: Caller, delegation: Delegation, request: DebriefRequest, subagent: str) -> Debrief | None:
    """Grade a sub-agent that was continued. None if its grade stands."""
    name, said = delegation.delegation_id, read_last_message(admit(request.report or "", "report"))
    seen = debriefs.observe(app, caller, delegation, request, said.outcome, subagent)
    with app.log.transaction() as log:
        delegation = load_delegation(log, name)
        seen = replace(seen, siblings=log.of(Delegations).siblings(name, seen.worktree or delegation.baseline.root))
        events = amendments.regrade(delegation, seen, said, subagent, log.now)
        return _record(log, delegation, events[0], seen) if events else None


def _record(log: Transaction, delegation: Delegation, event: Amended, whole: Seen) -> Debrief:
    event = _with_claims(log, delegation, event)
    log.append(event, *list_breaches(delegation.packet, event, whole.changes))
    correct_lessons(log, delegation)
    return Debrief.of(delegation.packet, event, whole)


def _gather(app: App, caller: Caller, delegation: Delegation, reason: str, request: DebriefRequest) -> Correction:
    before = amendments.require_graded(delegation).seen
    report = None if request.report is None else read_last_message(admit(request.report, "report"))
    if report:
        decide.require_own_report(delegation, report)
    correction = Correction(
        reason,
        request.outcome,
        report,
        findings=tuple(admit(finding, "finding") for finding in request.findings),
        evidence=None if request.evidence is None else admit(request.evidence, "evidence").strip(),
        subagent=None if request.subagent is None else admit_name(request.subagent),
    )
    gives_change = (request.worktree, request.diff, request.touched) != (None, None, None)
    if not gives_change and request.verify is None:
        if correction != Correction(reason) or before.source is not Source.WORKTREE:
            return correction
        request, gives_change = replace(request, worktree=before.worktree), True
    request = replace(
        request,
        worktree=request.worktree or before.worktree,
        touched=request.touched if gives_change else (),  # Only the command is wanted.
        edited_by_others=frozenset(before.uncharged if request.worktree == before.worktree else ()),
    )
    seen = debriefs.observe(app, caller, delegation, request, None, correction.subagent or delegation.subagent)
    return replace(correction, checks=seen.checks, change=seen if gives_change else None)


def _with_claims(log: Transaction, delegation: Delegation, event: Amended) -> Amended:
    """Write the claims of the corrected grade, and withdraw those of the earlier one that it does not leave."""
    name, claim_ids = delegation.delegation_id, {}
    for new in decide.claims_left(delegation.packet, event):
        statement = debriefs.statement_of(new, name)
        claim_ids[new], written = corrections.author_again(log.of(Claims), event.brain_id, statement, log.now)
        log.append(*written)
    earlier = amendments.require_graded(delegation).learned
    dropped = [
        each for each in earlier.claim_ids if each not in claim_ids.values() and not _left_by_another(log, each, name)
    ]
    log.append(*corrections.withdraw(log.of(Claims), dropped, name, log.now))
    return decide.cite_claims(event, claim_ids)


def _left_by_another(log: Transaction, claim_id: str, delegation_id: str) -> bool:
    """Whether another delegation's grade, as it stands now, left the same claim."""
    others = (load_delegation(log, name) for name in log.of(Delegations).leaving(claim_id) if name != delegation_id)
    return any(claim_id in amendments.require_graded(other).learned.claim_ids for other in others)
