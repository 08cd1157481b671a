"""Examining a commit, running its gate, and recording the result."""

from functools import partial

from msgspec.structs import replace

from remit.domain.brains.state import Brain
from remit.domain.checkouts import Checkout
from remit.domain.delegation.decide import add_evidence
from remit.domain.delegation.events import Debriefed
from remit.domain.feedback.decide import after_gate
from remit.domain.gates import GateResult, GateRun, require_gate
from remit.domain.missions import candidates
from remit.domain.missions.candidates import ExaminedCommit
from remit.domain.missions.decide import check_replacement
from remit.domain.missions.letters import RedFirst, Work
from remit.domain.missions.own_work import require_work
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.board import Board
from remit.projections.delegations import Delegations
from remit.projections.feedback import UnheardFeedback
from remit.service.app import App
from remit.service.brains.proof import gate_of, target_of
from remit.service.delegation.lookup import load_delegation
from remit.service.feedback import deliver, tell
from remit.service.missions import own_work, warnings
from remit.service.missions.lifecycle import append_events
from remit.service.missions.workspaces import warnings_left
from remit.service.ports.log import Transaction
from remit.service.ports.processes import Stop
from remit.service.proofs import prove

_RECENT_DEBRIEFS = 50
_FEEDBACK_TOKENS = 4_000


class Proven(Value, frozen=True):
    """A gate's run on a mission's work, and what is needed to record it."""

    examined: ExaminedCommit
    run: GateRun
    debriefs: list[Debriefed | None]
    """Of the delegations whose work the commit may hold."""
    ancestors: set[str]


def prove_work(
    app: App, brain: Brain, mission: Mission, checkout: Checkout, examined: ExaminedCommit, stop: Stop | None
) -> Proven:
    """Run the gate on a mission's commit. It records nothing."""
    work, chosen = examined.work, require_gate(examined.gate)
    run = prove(app, mission.brain_id, checkout.root, work.commit, chosen, base=work.base, stop=stop)
    if run.result is GateResult.GREEN:
        require_work(mission, work)
        examined = replace(examined, warnings=warnings.of_gated(app, brain, checkout.root, work, chosen, stop))
    if stop and stop():
        run = replace(run, result=GateResult.INTERRUPTED)
    ancestors = {work.base, *app.repositories.commits(checkout.root, work.base, work.commit)} if work.base else set()
    with app.log.read() as view:
        recent = view.of(Delegations).graded_after(mission.brain_id, limit=_RECENT_DEBRIEFS)
        names = candidates.graded_within(work, checkout.root, recent)
        return Proven(examined, run, [load_delegation(view, name).debriefed for name in names], ancestors)


def record_proven(log: Transaction, mission_id: str, proven: Proven, by: str | None, seen_by: str | None) -> None:
    """Record the run on its mission, and as evidence for the delegations whose work it proves."""
    run = proven.run
    mission = record_gate(log, mission_id, proven.examined, run, by, seen_by=seen_by)
    for name in candidates.delegations_checked(mission, run, proven.debriefs, proven.ancestors):
        log.append(*add_evidence(load_delegation(log, name), candidates.check_of(run), log.now))


def owners_feedback(log: Transaction, mission: Mission, agent: str | None, tip: str) -> list[str]:
    """Deliver what the owner said to an agent that has no hooks and never asked for north. This is its last chance."""
    unheard = [left for left in log.of(UnheardFeedback).of_mission(mission.mission_id) if left.kind.is_the_owners]
    return deliver(log, tell(log, mission.brain_id, unheard, agent, tip, _FEEDBACK_TOKENS)) if unheard else []


def examine_own(app: App, brain: Brain, mission: Mission, place: own_work.WorkPlace) -> ExaminedCommit:
    """Examine the commit at a mission's own place, or refuse one that cannot become its candidate."""
    checkout = place.checkout
    if place.is_checked_out:
        candidates.check_committed(checkout.root, app.changes.snapshot(checkout).dirty)
    examine = partial(examine_work, app, brain, checkout, mission)
    examined = examine(revision=place.revision)
    work = examined.work
    check_replacement(mission, work)
    base = own_work.arrived_base(app, mission, checkout, work) if work.commit == work.base else None
    return examine(revision=work.commit, base=base) if base else examined


def record_gate(
    log: Transaction,
    mission_id: str,
    examined: ExaminedCommit,
    run: GateRun,
    by: str | None,
    red_first: RedFirst | None = None,
    *,
    seen_by: str | None = None,
) -> Mission:
    """Append a gate's run, and the letter and feedback that follow. The agent `seen_by` needs no telling."""
    mission = log.of(Board)[mission_id]
    work = examined.work
    recalled = (*candidates.came_back(log.events(mission_id), work), *warnings_left(log, mission, work.paths))
    examined = replace(examined, warnings=(*examined.warnings, *recalled))
    events = candidates.record_gate(mission, examined, run, by, red_first, log.now)
    mission = append_events(log, mission_id, *events)
    log.append(*after_gate(mission, log.of(UnheardFeedback).of_mission(mission_id), run, seen_by, log.now))
    return mission


def examine_work(
    app: App, brain: Brain, checkout: Checkout, mission: Mission, revision: str, base: str | None = None
) -> ExaminedCommit:
    """Examine a commit as a mission's work: in its block, and less what it builds on."""
    block_id, declared = mission.block_id, mission.block_declared
    return examine_commit(
        app, brain, checkout, block_id, declared=declared, revision=revision, base=base, mission=mission
    )


def examine_commit(
    app: App,
    brain: Brain,
    checkout: Checkout,
    block_id: str | None,
    *,
    declared: bool,
    revision: str = "HEAD",
    base: str | None = None,
    mission: Mission | None = None,
) -> ExaminedCommit:
    """Find a commit's own change, and its block and gate. `base` stands in for where it left the target.

    Call it before the gate runs, so that a block that changes meanwhile makes the candidate stale.
    """
    commit = app.repositories.commit(checkout.root, revision)
    if commit is None:
        raise Refusal(Code.INVALID_PHASE, "There is no such commit to gate.", "Commit the work.", revision=revision)
    target = target_of(app, brain, checkout.root)
    fork_point = base or (app.repositories.fork_point(checkout.root, target, commit) if target else None)
    if mission and fork_point and not base:
        fork_point = own_work.past_squashed_work(app, mission, checkout.root, commit, fork_point)
    base, stacked_on = own_work.own_base(app, mission, checkout.root, commit, fork_point)
    paths = tuple(app.repositories.changed_paths(checkout.root, base, commit)) if base else ()
    with app.log.read() as view:
        blocks = view.of(Blocks).of_brain(brain.brain_id)
    block, versions = candidates.blocks_gated(blocks, paths, block_id, declared=declared)
    tree = app.repositories.tree(checkout.root, commit)
    branch = None if checkout.branch == target else checkout.branch
    work = Work(commit, tree, base, branch, app.host, checkout.common_dir, paths, versions)
    return ExaminedCommit(work, block, gate_of(app, brain, block, checkout.root), stacked_on=stacked_on)
