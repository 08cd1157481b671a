"""What other use cases do to a delegation that exists."""

from remit.domain.callers import Caller
from remit.domain.delegation.grades import Check
from remit.domain.delegation.state import Delegation
from remit.domain.refusals import Code, Refusal
from remit.service.app import App
from remit.service.brains.binding import Binding, bind, sight
from remit.service.delegation.lookup import load_delegation, resolve
from remit.service.ports.log import Transaction


def rebind(app: App, caller: Caller, delegation_id: str) -> None:
    """The agent starts now, in the worktree that holds `caller.cwd`: all that is there already is not its work."""
    binding = bind(app, caller)
    with app.log.read() as view:
        delegation = load_delegation(view, resolve(view, sight(app, view, caller), delegation_id))
    require_same_brain(delegation, binding)
    baseline = app.changes.baseline(binding.checkout, delegation.packet.scope.must_not_touch)
    with app.log.transaction() as log:
        log.append(load_delegation(log, delegation.delegation_id).rebind(baseline, log.now))


def add_gate_evidence(log: Transaction, delegation_id: str, check: Check) -> bool:
    """Amend an outcome with a gate's run. False if it has not been debriefed: give the check to `debrief` then."""
    delegation = load_delegation(log, delegation_id)
    log.append(*delegation.add_evidence(check, log.now))
    return delegation.debriefed is not None


def withdraw(log: Transaction, delegation_id: str) -> None:
    """Let a live delegation expire now, since nobody will do it. Any other is left as it is."""
    log.append(*load_delegation(log, delegation_id).withdraw(log.now))


def require_same_brain(delegation: Delegation, binding: Binding) -> None:
    if binding.brain.brain_id != delegation.brain_id:
        own = delegation.packet.binding
        raise Refusal(
            Code.BRAIN_MISMATCH,
            f"{delegation.delegation_id} belongs to the brain {own.brain}, and this worktree does not.",
            f"Run it in a worktree of {own.brain}, such as {own.workspace_root}.",
            brain=own.brain,
            worktree=binding.checkout.root,
        )
