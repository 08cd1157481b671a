"""Trying a brain's gate, as `remit doctor --gate` does."""

from remit.domain.brains.state import Brain
from remit.domain.gates import Gate, GateResult, GateRun
from remit.domain.refusals import Code, Refusal
from remit.service.app import App
from remit.service.brains.proof import target_of
from remit.service.ports.processes import Stop
from remit.service.proofs import adopt_environment, try_gate


def try_on_target(app: App, brain: Brain, root: str, gate: Gate, stop: Stop | None) -> GateRun:
    """Try the gate on the target's tip. The first environment in which the owner sees it pass is recorded."""
    target = target_of(app, brain, root)
    tip = target and app.repositories.commit(root, f"refs/heads/{target}")
    if not tip:
        next_move = "Commit to it, or name another with `remit brain set --target BRANCH`."
        raise Refusal(Code.UNKNOWN_TARGET, "The target has no commit here to run the gate on.", next_move)
    run = try_gate(app, brain.brain_id, root, tip, gate, stop)
    if run.result is GateResult.GREEN:
        with app.log.transaction() as log:
            adopt_environment(app, log, brain.brain_id)
    return run
