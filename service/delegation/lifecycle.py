"""Starting and withdrawing a delegation that exists."""

from remit.domain.callers import Caller
from remit.domain.delegation import decide
from remit.service.app import App
from remit.service.brains.binding import bind, sight
from remit.service.delegation.lookup import find_delegation, load_delegation
from remit.service.ports.log import Transaction


def rebind(app: App, caller: Caller, delegation_id: str) -> None:
    """Bind a delegation to the worktree that holds `caller.cwd`. What is there already is not the agent's work."""
    binding = bind(app, caller)
    with app.log.read() as view:
        delegation = find_delegation(view, sight(app, view, caller), delegation_id)
    decide.require_same_brain(delegation, binding.brain.brain_id, binding.checkout.root)
    baseline = app.changes.baseline(binding.checkout, delegation.packet.scope.must_not_touch)
    with app.log.transaction() as log:
        log.append(decide.rebind(load_delegation(log, delegation.delegation_id), baseline, log.now))


def withdraw(log: Transaction, delegation_id: str) -> None:
    """Let a live delegation expire now, since nobody will do it. Any other is left as it is."""
    log.append(*decide.withdraw(load_delegation(log, delegation_id), log.now))
