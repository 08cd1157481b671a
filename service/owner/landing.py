"""Landing a candidate, or only stamping it."""

from collections.abc import Callable

from msgspec.structs import replace

from remit.domain.brains.state import Brain
from remit.domain.gates import Gate, GateResult, gate_refusal, require_gate
from remit.domain.landing import decide as rules
from remit.domain.landing.events import LandingGated, LandingStamped, Receipt, Way
from remit.domain.missions.letters import Candidate
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.brains import Brains
from remit.projections.receipts import Receipts, Unfinished
from remit.service.app import App
from remit.service.brains.binding import primary_root
from remit.service.brains.proof import clones_of, gate_of, target_of
from remit.service.owner import landing_recovery
from remit.service.owner.candidates import mission_named
from remit.service.owner.stamping import require_current
from remit.service.ports.log import View

MAX_MERGES = 3
"""The target can move again while the gate runs on a merge."""
Stop = Callable[[], bool] | None
"""Once it says so, a running gate is ended, and nothing lands."""


class _Case(Value, frozen=True):
    subject: str
    stamp: Stamp
    mission: Mission
    candidate: Candidate
    brain: Brain
    root: str
    target: str | None
    gate: Gate | None
    stop: Stop


def land(app: App, subject: str, stamp: Stamp, *, merge: bool = True, stop: Stop = None) -> Receipt:
    """`subject` names the candidate as the page showed it. With no `merge`, the work stays on its branch."""
    with app.log.read() as view:
        brain_id = mission_named(view, subject).brain_id
    with app.landings.turn(brain_id):
        landing_recovery.finish_all(app, brain_id)
        with app.log.read() as view:
            mission = mission_named(view, subject)
            done = view.of(Receipts).by_mission.get(mission.mission_id)
            if done and subject.startswith(f"{mission.mission_id}:{done.receipt.commit}:"):
                return _again(done.receipt, merge)
            case = _gather(app, view, subject, stamp, stop)
        if not app.landings.bring(case.root, clones_of(app, case.brain, case.candidate)[-1], case.candidate.commit):
            raise rules.incomplete("The candidate's commit is in no clone here.", commit=case.candidate.commit)
        for _ in range(MAX_MERGES):
            if receipt := _attempt(app, case, merge):
                return receipt
    raise Refusal(Code.TARGET_BUSY, f"{case.target} moved each time that the gate ran.", "Land it again.")


def _again(receipt: Receipt, merge: bool) -> Receipt:
    """A second click changes nothing, but must not pass a stamp off as a merge."""
    if merge and receipt.way is Way.LEFT:
        raise Refusal(Code.STALE_HEAD, "It was stamped meanwhile, and left on its branch.", "Merge it with git.")
    return receipt


def _gather(app: App, view: View, subject: str, stamp: Stamp, stop: Stop) -> _Case:
    candidate, mission = _stampable(view, subject, stamp), mission_named(view, subject)
    brain = view.of(Brains)[mission.brain_id]
    root = primary_root(app, brain)
    gate = gate_of(app, brain, view.of(Blocks).get(mission.block_id), root)
    return _Case(subject, stamp, mission, candidate, brain, root, target_of(app, brain, root), gate, stop)


def _stampable(view: View, subject: str, stamp: Stamp) -> Candidate:
    mission = mission_named(view, subject)
    require_current(view, stamp)
    return rules.stampable(mission, subject, view.of(Blocks).of_brain(mission.brain_id), view.now, stamp)


def _attempt(app: App, case: _Case, merge: bool) -> Receipt | None:
    """None if the target moved while the gate ran."""
    root, target, commit = case.root, case.target, case.candidate.commit
    tip = _tip(app, case)
    outcome = app.previews.merge(root, clones_of(app, case.brain, case.candidate), tip, commit) if tip else None
    if not merge or (outcome and outcome.arrived):
        receipt = _proven(app, case, commit, Way.ARRIVED if outcome and outcome.arrived else Way.LEFT)
        with app.log.transaction() as log:
            _stampable(log, case.subject, case.stamp)
            landing_recovery.import_receipt(app, log, case.mission.mission_id, receipt, case.stamp)
        return receipt
    if target is None or tip is None or outcome is None:
        message = f"The primary checkout has no branch {target}." if target else "This brain has no target branch."
        raise Refusal(Code.UNKNOWN_TARGET, message, "Name one with `remit brain set --target BRANCH`.")
    if outcome.conflicts:
        message = f"The candidate conflicts with {target}. Nothing was landed."
        raise Refusal(
            Code.MERGE_CONFLICT, message, f"Send it back to be merged with {target}.", paths=outcome.conflicts
        )

    trial = app.landings.commit(root, app.landings.merge_tree(root, tip, commit), (tip, commit), "A trial merge\n")
    app.landings.check(root, target, tip, trial)  # Before the gate, which can take long.
    receipt = _proven(app, case, trial, Way.SQUASHED if case.brain.settings.squash else Way.MERGED)
    if _tip(app, case) != tip:
        return None
    with app.log.transaction() as log:
        _stampable(log, case.subject, case.stamp)
        ids = (case.mission.mission_id, case.brain.brain_id)
        log.append(stamped := LandingStamped(*ids, receipt, app.host, tip, case.stamp, at=log.now))
        position = log.head.position
    return landing_recovery.finish(app, Unfinished(stamped, position))


def _tip(app: App, case: _Case) -> str | None:
    return app.repositories.commit(case.root, f"refs/heads/{case.target}") if case.target else None


def _proven(app: App, case: _Case, commit: str, way: Way) -> Receipt:
    """A receipt for the tree of `commit`. Any run is of the brain's own gate, never of a command that a letter gave."""
    candidate, tree = case.candidate, app.repositories.tree(case.root, commit)
    evidence = (candidate.command, candidate.output_hash, candidate.block_versions)
    receipt = Receipt(candidate.commit, way, case.target, tree, *evidence)
    if rules.proves(candidate, tree, case.gate):
        return receipt
    run = app.gates.run(case.root, commit, require_gate(case.gate), case.stop)
    with app.log.transaction() as log:
        log.append(LandingGated(case.mission.mission_id, case.brain.brain_id, candidate.commit, run, at=log.now))
    if run.result is GateResult.RED:
        where = "the candidate" if tree == candidate.tree else f"the candidate merged with {case.target}"
        message = f"The gate is red on {where}. Nothing was landed."
        raise Refusal(Code.GATE_FAILED, message, "Send it back, or reject it.", **gate_refusal(run).evidence)
    if run.result is not GateResult.GREEN:
        raise gate_refusal(run)
    return replace(receipt, command=run.command, output_hash=run.output_hash)
