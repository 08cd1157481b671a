"""The one proof, which a gate, a `--verify`, the checks before a spend and a landing all make."""

from msgspec.structs import replace

from remit.domain.brains.state import Brain
from remit.domain.delegation.grades import Check
from remit.domain.gates import Gate, GateRun, as_gate
from remit.domain.missions.candidates import verified
from remit.domain.proofs import decide
from remit.domain.proofs.decide import Known
from remit.projections.brains import Brains
from remit.projections.proofs import Proofs
from remit.service.app import App
from remit.service.ports.log import Transaction, View
from remit.service.ports.processes import Stop


def prove(
    app: App,
    brain_id: str,
    root: str,
    commit: str,
    gate: Gate,
    *,
    base: str | None = None,
    uncommitted: bool = False,
    stop: Stop | None = None,
) -> GateRun:
    """Run a gate on a commit, in the brain's environment. It records nothing, and needs no lock.

    `base` is the commit without the work, which is tried where a failure's output cannot say whose fault it is.
    With `uncommitted`, what is not yet committed in the worktree at `root` is proven too, beside its ignored files.
    """
    with app.log.read() as view:
        gate = with_environment(app, view, brain_id, gate)
    run = app.gates.run(root, commit, gate, stop, uncommitted=uncommitted, ignored=uncommitted)
    if base:
        run = decide.blame(run, lambda: app.gates.run(root, base, gate, stop, ignored=uncommitted))
    with app.log.read() as view:
        known = view.of(Proofs).known(brain_id, run.conditions, run.tree) if run.conditions else None
    return decide.with_flakiness(run, known)


def verify(app: App, brain_id: str, root: str, command: str, base: str | None, stop: Stop | None = None) -> Check:
    """Prove a worktree as it is now with a grader's command, in the gate's set-up and environment."""
    with app.log.read() as view:
        settings = view.of(Brains)[brain_id].settings
    gate, base = as_gate(command, settings), base and app.repositories.commit(root, base)
    return verified(prove(app, brain_id, root, "HEAD", gate, base=base, uncommitted=True, stop=stop))


def try_gate(app: App, brain_id: str, root: str, commit: str, gate: Gate, stop: Stop | None = None) -> GateRun:
    """Prove a commit that is nobody's work, and record the run, so that it need not be made again."""
    run = prove(app, brain_id, root, commit, gate, stop=stop)
    app.log.transact(lambda log: log.append(*decide.record_trial(brain_id, run, log.now)))
    return run


def last_word_on(app: App, view: View, brain_id: str, gate: Gate) -> GateRun | None:
    """Find the last run, on any tree, that showed whether the gate can run and pass as it would be run now."""
    return view.of(Proofs).last_word_on(brain_id, conditions_of(app, view, brain_id, gate))


def known_of(app: App, view: View, brain_id: str, gate: Gate, tree: str) -> Known | None:
    """Find what this very command, set-up and environment have made of a tree."""
    return view.of(Proofs).known(brain_id, conditions_of(app, view, brain_id, gate), tree)


def conditions_of(app: App, view: View, brain_id: str, gate: Gate) -> str:
    return app.gates.conditions(with_environment(app, view, brain_id, gate))


def with_environment(app: App, view: View, brain_id: str, gate: Gate) -> Gate:
    """Give a gate the values that the owner recorded on this host, and the names of the variables that they added."""
    recorded, named = view.of(Proofs).recorded(brain_id, app.host), view.of(Brains)[brain_id].settings.env
    return replace(gate, search_path=(recorded or {}).get("PATH", gate.search_path), recorded=recorded, named=named)


def record_environment(app: App, log: Transaction, brain_id: str) -> None:
    """Record this process's listed variables as the owner's, unless it is an agent's."""
    recorded = log.of(Proofs).recorded(brain_id, app.host)
    log.append(*decide.record_environment(brain_id, app.host, recorded, app.gates.offered(), log.now))


def inherit_environments(log: Transaction, source: Brain, to: Brain) -> None:
    """Hand on what was recorded on each host, so that a brain that splits off keeps the owner's values."""
    for host in sorted({clone.host for clone in (*source.clones, *to.clones)}):
        own, relatives = (log.of(Proofs).recorded(each.brain_id, host) for each in (to, source))
        log.append(*decide.inherit_environment(to.brain_id, host, own, relatives, log.now))


def adopt_environment(app: App, log: Transaction, brain_id: str) -> None:
    """Record this process's listed variables only if none are recorded yet. A `PATH` that format 1 kept stays."""
    if log.of(Proofs).recorded(brain_id, app.host) is None:
        path = log.of(Brains)[brain_id].settings.search_path
        offered = {**app.gates.offered(), **({"PATH": path} if path else {})}
        log.append(*decide.record_environment(brain_id, app.host, None, offered, log.now))
