"""What the owner does with a candidate: land it, or only stamp it."""

from collections.abc import Callable

from remit.domain.brains.state import Brain
from remit.domain.callers import Caller
from remit.domain.gates import Gate, GateResult, require_gate
from remit.domain.landing import decide
from remit.domain.landing.events import Receipt, Way
from remit.domain.missions.letters import Candidate
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.splits import require_one_repository
from remit.domain.stamps import Stamp
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.receipts import Receipts
from remit.service import proofs
from remit.service.app import App
from remit.service.brains.binding import follow_brain, primary_root
from remit.service.brains.proof import clones_of, gate_of, target_of
from remit.service.missions import gate_runs
from remit.service.missions.lifecycle import append_events
from remit.service.missions.lookup import mission_in_subject
from remit.service.owner import landing_recovery
from remit.service.owner.passkeys import require_current
from remit.service.ports.log import View
from remit.service.queries.candidate_standing import Standings

Stop = Callable[[], bool] | None
"""Once it says so, a running gate is ended, and nothing lands."""


class _Facts(Value, frozen=True):
    """The owner's request, and what the log and the repository said when the landing began."""

    subject: str
    stamp: Stamp
    mission: Mission
    candidate: Candidate
    brain: Brain
    root: str
    clone: str
    """The git directory in which the candidate was made."""
    target: str | None
    gate: Gate | None


def land(app: App, subject: str, stamp: Stamp, *, merge: bool = True, stop: Stop = None) -> Receipt:
    """Land the candidate that `subject` names as the page showed it. With no `merge`, it stays on its branch."""
    with app.log.read() as view:
        mission = mission_in_subject(view, subject)
    with app.landings.lock(mission.brain_id):
        _require_one_repository(app, mission)
        landing_recovery.recover_brain(app, mission.brain_id)
        with app.log.read() as view:
            if receipt := decide.earlier_receipt(view.of(Receipts).landing(mission.mission_id), subject, merge=merge):
                return receipt
            facts = _gather(app, view, subject, stamp)
        candidate = facts.candidate
        since = app.repositories.commit(facts.root, f"refs/heads/{facts.target}") if facts.target else None
        if not app.landings.copy_commit(facts.root, facts.clone, candidate.commit, since):
            raise decide.commit_gone(candidate, app.host)
        for _ in range(decide.MAX_MERGES):
            if receipt := _try_to_land(app, facts, merge, stop):
                return receipt
    raise Refusal(Code.TARGET_BUSY, f"{facts.target} moved each time that the gate ran.", "Land it again.")


def gate_newest(app: App, mission_id: str, stop: Stop = None) -> Candidate:
    """Gate the newest commit of a mission's branch, in the clone that made its candidate."""
    with app.log.read() as view:
        mission = mission_in_subject(view, mission_id)
        brain, made = view.of(Brains)[mission.brain_id], mission.candidate
    roots = (each.root for each in brain.clones if made and (each.host, each.common_dir) == (app.host, made.common_dir))
    gated = gate_runs.gate(app, Caller(next(roots, None) or primary_root(app, brain)), mission.mission_id, stop)
    assert gated.candidate is not None
    return gated.candidate


def _require_one_repository(app: App, shown: Mission) -> None:
    follow_brain(app, shown.brain_id)
    with app.log.read() as view:
        mission = view.of(Board)[shown.mission_id]
        made = mission.candidate
        holder = view.of(Brains).holding(made.host, made.common_dir) if made else None
    require_one_repository(shown.brain_id, mission, holder)


def _gather(app: App, view: View, subject: str, stamp: Stamp) -> _Facts:
    mission, candidate = _stampable(view, subject, stamp)
    brain = view.of(Brains)[mission.brain_id]
    root = primary_root(app, brain)
    gate = gate_of(app, brain, view.of(Blocks).get(mission.block_id), root)
    clone = clones_of(app, brain, candidate)[-1]
    return _Facts(subject, stamp, mission, candidate, brain, root, clone, target_of(app, brain, root), gate)


def _stampable(view: View, subject: str, stamp: Stamp) -> tuple[Mission, Candidate]:
    mission = mission_in_subject(view, subject)
    require_current(view, stamp)
    return mission, decide.stampable(mission, subject, view.of(Blocks).of_brain(mission.brain_id), view.now, stamp)


def _try_to_land(app: App, facts: _Facts, merge: bool, stop: Stop) -> Receipt | None:
    """Prove what would land, and stamp it. None if the target or its upstream moved while the gate ran."""
    root, candidate, standings = facts.root, facts.candidate, Standings(app)
    tips, preview = standings.target(facts.brain).tips, standings.merge(facts.brain, candidate)
    way = decide.way_of(preview, facts.target, merge=merge, squash=facts.brain.settings.squash)
    commit, onto, checkout = candidate.commit, tips.newest if tips else None, None
    if way.moves_target and tips and tips.local and onto:
        commit = app.landings.trial_merge(root, onto, commit, candidate.base)
        app.landings.check(root, facts.clone, tips.branch, tips.local, onto, commit)  # The gate can take long.
        checkout = app.repositories.worktree_of(root, tips.branch) or root
    receipt = _prove(app, facts, commit, onto, way, stop)
    standings = Standings(app)
    if way.moves_target and standings.target(facts.brain).tips != tips:
        return None
    with app.log.read() as view:
        receipt = decide.located(receipt, preview, checkout, standings.warnings(view, facts.mission))
    _require_one_repository(app, facts.mission)  # The gate may have taken long.
    with app.log.transaction() as log:
        mission, _ = _stampable(log, facts.subject, facts.stamp)
        events = decide.put_stamp(mission, receipt, facts.stamp, app.host, tips, log.now)
        append_events(log, mission.mission_id, *events)
        unfinished = log.of(Receipts).unfinished.get(mission.mission_id)
    return landing_recovery.finish(app, unfinished) if unfinished else receipt


def _prove(app: App, facts: _Facts, commit: str, base: str | None, way: Way, stop: Stop) -> Receipt:
    """Make a receipt for the tree of `commit`. Any run is of the brain's own gate, never of a letter's command."""
    tree, run = app.repositories.tree(facts.root, commit), None
    brain_id = facts.brain.brain_id
    with app.log.read() as view:
        known_green = proofs.is_green(app, view, brain_id, facts.gate, tree)
    if not decide.proves(facts.candidate, tree, facts.gate, known_green=known_green):
        gate = require_gate(facts.gate)
        run = proofs.prove(app, brain_id, facts.root, commit, gate, base=base, stop=stop)
        with app.log.transaction() as log:
            log.append(decide.record_gate(facts.mission, run, log.now))
            if run.result is GateResult.GREEN:
                proofs.adopt_environment(app, log, brain_id)
    return decide.receipt_for(facts.candidate, way, facts.target, tree, run)
