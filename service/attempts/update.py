"""An attempt to bring withdrawn work up to date with its predecessors, and to gate it again. It pays no agent."""

from msgspec.structs import replace

from remit.domain.attempts import decide
from remit.domain.attempts.events import Hold
from remit.domain.attempts.gate_checks import AttemptBase
from remit.domain.attempts.state import Attempt, branch_of, may_go_on
from remit.domain.callers import Caller
from remit.domain.gates import GateResult, GateRun, gate_refusal
from remit.domain.missions.candidates import ExaminedCommit
from remit.domain.missions.letters import Draft
from remit.domain.refusals import Refusal
from remit.projections.board import Board
from remit.projections.runners import Runners
from remit.service.app import App
from remit.service.attempts import queue
from remit.service.attempts.preflight import attempt_base
from remit.service.attempts.stacked_branches import stack
from remit.service.brains.binding import locate
from remit.service.missions import warnings
from remit.service.missions.gate_runs import examine_work, record_gate
from remit.service.missions.lifecycle import append_letter
from remit.service.ports.log import Transaction
from remit.service.ports.processes import Stop
from remit.service.proofs import prove

_Outcome = tuple[ExaminedCommit, GateRun] | Draft | Hold
"""The gate's verdict, the letter that leaves the work to an agent, or why nothing could be done."""


def update(app: App, attempt: Attempt, unwanted: Stop) -> None:
    outcome, attempt_id = _outcome(app, attempt, unwanted), attempt.attempt_id

    def end(log: Transaction) -> None:
        attempt, mission = queue.with_mission(log, attempt_id)
        if isinstance(outcome, Hold):
            return log.append(*decide.give_up(attempt, mission, outcome, None, log.now))
        if may_go_on(attempt, mission) and mission.withdrawn:
            if isinstance(outcome, Draft):
                append_letter(log, mission.mission_id, outcome)
            else:
                record_gate(log, mission.mission_id, *outcome, None)
        return log.append(*decide.end(attempt, None, log.now))

    app.log.transact(end)


def _outcome(app: App, attempt: Attempt, stop: Stop) -> _Outcome:
    order, grounds = attempt.order, None
    try:
        with app.log.read() as view:
            mission, runner = view.of(Board)[attempt.mission_id], view.of(Runners).runners.get(order.runner_id)
            base = attempt_base(app, view, mission, runner, order.runner)
        grounds = base.grounds
        base, unmerged = stack(app, base, for_agent=False)
        return decide.conflict_letter(unmerged.paths) if unmerged else _gate(app, base, stop)
    except Refusal as refusal:
        return Hold.of(refusal, grounds)


def _gate(app: App, base: AttemptBase, stop: Stop) -> _Outcome:
    mission, brain, root = base.mission, base.brain, base.root
    checkout = replace(locate(app, Caller(root)), branch=branch_of(mission.mission_id))
    examined = examine_work(app, brain, checkout, mission, base.start)
    if not (work := examined.work).paths:
        return decide.NOTHING_LEFT
    gate = base.gate_for(examined)
    run = prove(app, brain.brain_id, root, work.commit, gate, base=work.base, stop=stop)
    if not run.result.is_verdict:
        raise gate_refusal(run)
    warned = warnings.of_gated(app, brain, root, work, gate, stop) if run.result is GateResult.GREEN else ()
    return replace(examined, gate=gate, warnings=warned), run
