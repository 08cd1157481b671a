"""Running a mission's gate, and making a candidate of a green one."""

from msgspec.structs import asdict, replace

from remit.domain.callers import Caller
from remit.domain.checkouts import Checkout
from remit.domain.gates import GateResult, GateRun, gate_refusal, require_gate
from remit.domain.missions.candidates import ExaminedCommit, candidate_of, check_of, evidence_of
from remit.domain.missions.decide import check_replacement, check_transition
from remit.domain.missions.events import GateRan
from remit.domain.missions.letters import Candidate, Draft, Phase, RedFirst, Work
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.projections.board import Board
from remit.projections.delegations import Delegations
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.delegation.lifecycle import add_gate_evidence
from remit.service.delegation.lookup import load_delegation
from remit.service.missions.commands import Posted
from remit.service.missions.lifecycle import append_letter
from remit.service.missions.lookup import own_mission
from remit.service.missions.work import examine_commit
from remit.service.ports.log import Transaction

_RECENT_DEBRIEFS = 50


class Gated(Posted, frozen=True, kw_only=True):
    candidate: Candidate | None


def gate(app: App, caller: Caller, typed: str) -> Gated:
    binding = bind(app, caller)
    checkout = binding.checkout
    with app.log.read() as view:
        mission = own_mission(app, view, caller, typed)
    check_transition(mission, Phase.MERGE_WAIT)
    if dirty := sorted(app.changes.snapshot(checkout).dirty):
        message = "The worktree has uncommitted changes, and the gate proves a commit."
        raise Refusal(Code.WORKTREE_DIRTY, message, "Commit them, then gate again.", paths=dirty[:20])
    examined = examine_commit(app, binding.brain, checkout, mission.block_id, declared=mission.block_declared)
    check_replacement(mission, examined.work)
    run = app.gates.run(checkout.root, examined.work.commit, require_gate(examined.gate))
    debriefed = _debriefed_in(app, mission, checkout, examined.work)

    with app.log.transaction() as log:
        mission = record_gate(app, log, mission.mission_id, examined, run, caller.agent)
        if run.result is not GateResult.UNRUNNABLE:
            for delegation_id in sorted(filter(None, {mission.delegation_id, *debriefed})):
                add_gate_evidence(log, delegation_id, check_of(run))
    if run.result is not GateResult.GREEN:
        raise gate_refusal(run, mission_id=mission.mission_id)
    return Gated(**asdict(Posted.of(mission)), candidate=mission.candidate)


def record_gate(
    app: App,
    log: Transaction,
    mission_id: str,
    examined: ExaminedCommit,
    run: GateRun,
    by: str | None,
    red_first: RedFirst | None = None,
) -> Mission:
    """Green makes a candidate. Red is a letter too, except that it leaves a waiting candidate as it is."""
    mission = log.of(Board)[mission_id]
    check_transition(mission, Phase.MERGE_WAIT)
    log.append(GateRan(mission_id, mission.brain_id, run, by, at=log.now))
    evidence, block_id = evidence_of(run), examined.block.block_id if examined.block else None
    draft = Draft(Phase.GATE, by, block_id=block_id, branch=examined.work.branch, gate=evidence)
    if run.result is GateResult.GREEN:
        candidate = candidate_of(examined.work, evidence, red_first)
        return append_letter(app, log, mission_id, replace(draft, phase=Phase.MERGE_WAIT, candidate=candidate))
    if run.result is GateResult.UNRUNNABLE or mission.phase is Phase.MERGE_WAIT:
        return mission
    return append_letter(
        app, log, mission_id, replace(draft, phase=Phase.EXECUTING) if mission.phase is Phase.REVIEW else draft
    )


def _debriefed_in(app: App, mission: Mission, checkout: Checkout, work: Work) -> set[str]:
    """The delegations whose work a commit holds: graded in this worktree, on this line of commits, on its paths."""
    if work.base is None:
        return set()
    line, paths = {work.base, *app.repositories.commits(checkout.root, work.base, work.commit)}, set(work.paths)
    with app.log.read() as view:
        recent = view.of(Delegations).graded_after(mission.brain_id, limit=_RECENT_DEBRIEFS)
        here = (row for row in recent if row.worktree == checkout.root and row.touched and paths >= set(row.touched))
        debriefs = [load_delegation(view, row.delegation_id).debriefed for row in here]
    return {each.delegation_id for each in debriefs if each and each.seen.head in line}
