"""Examining a commit, running its gate, and recording the result."""

from functools import partial

from msgspec.structs import asdict, replace

from remit.domain.brains.state import Brain
from remit.domain.callers import Caller
from remit.domain.checkouts import Checkout
from remit.domain.delegation.decide import add_evidence
from remit.domain.feedback.decide import after_gate
from remit.domain.gates import GateResult, GateRun, gate_refusal, require_gate
from remit.domain.missions import candidates
from remit.domain.missions.candidates import ExaminedCommit
from remit.domain.missions.decide import check_replacement, check_transition
from remit.domain.missions.letters import Candidate, Phase, RedFirst, Work
from remit.domain.missions.own_work import require_work
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.projections.blocks import Blocks
from remit.projections.board import Board
from remit.projections.delegations import Delegations
from remit.projections.feedback import UnheardFeedback
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.brains.proof import gate_of, target_of
from remit.service.delegation.lookup import load_delegation
from remit.service.feedback import deliver, tell
from remit.service.missions import own_work, warnings
from remit.service.missions.commands import Posted
from remit.service.missions.lifecycle import append_events
from remit.service.missions.lookup import own_mission
from remit.service.missions.workspaces import warnings_left
from remit.service.ports.log import Transaction
from remit.service.presences import agent_behind
from remit.service.proofs import Stop, prove

_RECENT_DEBRIEFS = 50
_FEEDBACK_TOKENS = 4_000


class Gated(Posted, frozen=True, kw_only=True):
    candidate: Candidate | None
    feedback: list[str]
    """What the owner had said of the work, and no agent had heard."""


def gate(app: App, caller: Caller, typed: str, stop: Stop = None) -> Gated:
    """Run the gate on the head of the mission's branch. Unless it is green, record that and refuse."""
    binding = bind(app, caller)
    with app.log.read() as view:
        mission = own_mission(app, view, caller, typed)
    check_transition(mission, Phase.MERGE_WAIT)
    place = own_work.place_of(app, binding, mission)
    checkout, examined = place.checkout, _examine_own(app, binding.brain, mission, place)
    work, chosen = examined.work, require_gate(examined.gate)
    agent = agent_behind(app, caller, binding.checkout.branch)
    run = prove(app, mission.brain_id, checkout.root, work.commit, chosen, base=work.base, stop=stop)
    if run.result is GateResult.GREEN:
        require_work(mission, work)
        examined = replace(examined, warnings=warnings.of_gated(app, binding.brain, checkout.root, work, chosen, stop))
    if stop and stop():
        run = replace(run, result=GateResult.INTERRUPTED)
    ancestors = {work.base, *app.repositories.commits(checkout.root, work.base, work.commit)} if work.base else set()
    with app.log.read() as view:
        recent = view.of(Delegations).graded_after(mission.brain_id, limit=_RECENT_DEBRIEFS)
        names = candidates.graded_within(work, checkout.root, recent)
        debriefs = [load_delegation(view, name).debriefed for name in names]

    with app.log.transaction() as log:
        hears = run.result is GateResult.GREEN and (caller.marker or caller.agent)
        heard = _owners_feedback(log, mission, agent, work.commit) if hears else []
        mission = record_gate(app, log, mission.mission_id, examined, run, caller.agent, seen_by=agent)
        for name in candidates.delegations_checked(mission, run, debriefs, ancestors):
            log.append(*add_evidence(load_delegation(log, name), candidates.check_of(run), log.now))
    if run.result is not GateResult.GREEN:
        raise gate_refusal(run, mission_id=mission.mission_id)
    return Gated(**asdict(Posted.of(mission)), candidate=mission.candidate, feedback=heard)


def _owners_feedback(log: Transaction, mission: Mission, agent: str | None, tip: str) -> list[str]:
    """Deliver what the owner said to an agent that has no hooks and never asked for north. This is its last chance."""
    unheard = [left for left in log.of(UnheardFeedback).of_mission(mission.mission_id) if left.kind.is_the_owners]
    return deliver(log, tell(log, mission.brain_id, unheard, agent, tip, _FEEDBACK_TOKENS)) if unheard else []


def _examine_own(app: App, brain: Brain, mission: Mission, place: own_work.WorkPlace) -> ExaminedCommit:
    checkout = place.checkout
    if place.is_checked_out:
        candidates.check_committed(checkout.root, app.changes.snapshot(checkout).dirty)
    examine = partial(
        examine_commit, app, brain, checkout, mission.block_id, declared=mission.block_declared, mission=mission
    )
    examined = examine(revision=place.revision)
    work = examined.work
    check_replacement(mission, work)
    base = own_work.arrived_base(app, mission, checkout, work) if work.commit == work.base else None
    return examine(revision=work.commit, base=base) if base else examined


def record_gate(
    app: App,
    log: Transaction,
    mission_id: str,
    examined: ExaminedCommit,
    run: GateRun,
    by: str | None,
    red_first: RedFirst | None = None,
    *,
    seen_by: str | None = None,
) -> Mission:
    """Append a gate's run, and the letter and feedback that follow. `seen_by` is `by` as its hooks name it."""
    mission = log.of(Board)[mission_id]
    work = examined.work
    recalled = (*candidates.came_back(log.events(mission_id), work), *warnings_left(log, mission, work.paths))
    examined = replace(examined, warnings=(*examined.warnings, *recalled))
    events = candidates.record_gate(mission, examined, run, by, red_first, log.now)
    mission = append_events(log, mission_id, *events)
    log.append(*after_gate(mission, log.of(UnheardFeedback).of_mission(mission_id), run, seen_by or by, log.now))
    return mission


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
    base, stacked_on = own_work.own_base(app, mission, checkout.root, commit, fork_point)
    paths = tuple(app.repositories.changed_paths(checkout.root, base, commit)) if base else ()
    with app.log.read() as view:
        blocks = view.of(Blocks).of_brain(brain.brain_id)
    block, versions = candidates.blocks_gated(blocks, paths, block_id, declared=declared)
    tree = app.repositories.tree(checkout.root, commit)
    branch = None if checkout.branch == target else checkout.branch
    work = Work(commit, tree, base, branch, app.host, checkout.common_dir, paths, versions)
    return ExaminedCommit(work, block, gate_of(app, brain, block, checkout.root), stacked_on=stacked_on)
