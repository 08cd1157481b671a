"""An attempt to build: from a checked gate to a candidate, or to a failure with its reason."""

from remit.domain.attempts import decide
from remit.domain.attempts.events import Hold
from remit.domain.attempts.state import Attempt, AttemptState, branch_of
from remit.domain.attempts.tries import reason_of
from remit.domain.callers import Caller
from remit.domain.delegation.grades import Outcome
from remit.domain.missions.letters import Draft, Phase, Reason
from remit.domain.presences.state import MAX_WORKING_SET
from remit.domain.refusals import Refusal
from remit.domain.runners.trust import require_usable
from remit.domain.runs.events import RunSetting, RunStatus
from remit.domain.runs.state import RunEnding
from remit.domain.secrets import mask
from remit.projections.attempts import Attempts
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.runners import Runners
from remit.service.app import App
from remit.service.attempts import queue
from remit.service.attempts.after_try import TryChecker
from remit.service.attempts.finish import close_worktree, fail
from remit.service.attempts.packets import packet_for, prompt_for
from remit.service.attempts.preflight import attempt_base, check_gate, red_first
from remit.service.delegation.debriefs import DebriefRequest, debrief
from remit.service.missions.gate_runs import record_gate
from remit.service.missions.lifecycle import append_letter
from remit.service.ports.runners import Stop
from remit.service.runs.calls import Job
from remit.service.runs.lifecycle import start_run
from remit.service.runs.loop import perform

_REPORT_CHARACTERS = 20_000


def build(app: App, attempt: Attempt, unwanted: Stop) -> None:
    folder = app.workspaces.folder(attempt.attempt_id)

    def vanished() -> bool:
        return not app.places.exists(f"{folder}/.git")

    prepared = _prepare(app, attempt, unwanted, lambda: unwanted() or vanished())
    if isinstance(prepared, Hold):
        return _give_up(app, attempt, prepared)
    job, prover = prepared
    ending = perform(app, job, prover.packet.expected_change[:MAX_WORKING_SET] if prover.packet else ())
    if vanished() and ending.status is not RunStatus.SUCCESS:
        ending = RunEnding(RunStatus.CANCELLED, remark="Its worktree vanished.", reason=Reason.ABANDONED)
    _debrief(app, job, prover, ending)

    proven = None
    if prover.green and prover.ground.mission.report_id:
        examined = prover.green[0]
        proven = red_first(app, prover.ground, examined.gate or prover.ground.gate, examined.work, unwanted)
    kept = close_worktree(app, attempt)
    with app.log.transaction() as log:
        if log.of(Attempts)[attempt.attempt_id].state is not AttemptState.RUNNING:
            return None
        if prover.green is None or log.of(Board)[attempt.mission_id].phase.final:
            fail(app, log, attempt, reason_of(ending), mask(ending.remark), kept)
            return None
        mission = record_gate(app, log, attempt.mission_id, *prover.green, job.runner.name, proven)
        log.append(*decide.end(attempt, kept, log.now))
        others = log.of(Attempts).open_for(mission.mission_id)
        order = queue.judge_order(log, mission, automatic=attempt.order.automatic)
        log.append(*decide.queue_judge(others, mission, order, app.new_id("att"), app.host, log.now))
    return None


def _prepare(app: App, attempt: Attempt, unwanted: Stop, stop: Stop) -> tuple[Job, TryChecker] | Hold:
    """All that comes before any spend. Whatever is refused here leaves the mission waiting, with the cause."""
    name, branch, order = attempt.attempt_id, branch_of(attempt.mission_id), attempt.order
    ground = None
    try:
        with app.log.read() as view:
            mission, brain = view.of(Board)[attempt.mission_id], view.of(Brains)[attempt.brain_id]
            runner = require_usable(
                view.of(Runners).runners.get(order.runner_id), brain, app.specs.digest, order.runner
            )
            ground = attempt_base(app, view, mission, runner)
        if hold := check_gate(app, ground, unwanted, automatic=order.automatic):
            return hold
        place = app.workspaces.open(name, ground.root, branch, ground.start, ground.gate, unwanted)
        packet = packet_for(app, Caller(place.folder), mission, runner.runner_id)
        if packet is None:
            app.programs.note(mission.mission_id, "The task led to no file, so it has no packet, and gets no debrief.")
        with app.log.transaction() as log:
            append_letter(
                app,
                log,
                mission.mission_id,
                Draft(
                    Phase.EXECUTING,
                    runner.name,
                    branch=branch,
                    runner_id=runner.runner_id,
                    delegation_id=packet.delegation_id if packet else None,
                    capability=runner.spec.capability,
                ),
            )
            task = prompt_for(log, mission, packet, ground.gate.command)
            setting = RunSetting(
                brain.brain_id, place.folder, mission.mission_id, mission.mission_id, name, order.automatic
            )
            cap_usd = min(order.cap_usd, runner.spec.max_cost_usd)
            run = start_run(app, log, app.new_id("run"), runner, task, setting, cap_usd=cap_usd)
    except Refusal as refusal:
        return Hold.of(refusal, ground.digest if ground else None)
    prover = TryChecker(app, attempt, ground, runner, packet, stop)
    return Job(run, runner, task, place, stop, prover, prover.again), prover


def _give_up(app: App, attempt: Attempt, hold: Hold) -> None:
    app.programs.note(attempt.mission_id, f"{hold.code}: {hold.message}\n{hold.output_tail}")
    kept = close_worktree(app, attempt)
    with app.log.transaction() as log:
        log.append(*decide.give_up(*queue.with_mission(log, attempt.attempt_id), hold, kept, log.now))


def _debrief(app: App, job: Job, prover: TryChecker, ending: RunEnding) -> None:
    """Once, on all the tries together. An agent's own debrief stands, and one that was stopped gets none."""
    if prover.packet and ending.status is not RunStatus.CANCELLED:
        request = DebriefRequest(
            prover.packet.delegation_id,
            Outcome.SUCCESS if ending.status is RunStatus.SUCCESS else Outcome.FAILURE,
            report=ending.output[-_REPORT_CHARACTERS:],
            checks=tuple(prover.checks[-1:]),
            subagent=job.runner.name,
            worktree=job.place.folder,
            id_is_certain=True,
        )
        try:
            debrief(app, Caller(job.place.folder), request)
        except Refusal as refusal:
            app.programs.note(job.run.setting.log, f"Remit made no debrief. {refusal.code}: {refusal.message}")
