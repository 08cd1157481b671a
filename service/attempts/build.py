"""An attempt to build: from a checked gate to a candidate, or to a failure with its reason."""

from dataclasses import dataclass, field

from remit.domain.attempts import decide, tries
from remit.domain.attempts.events import Hold
from remit.domain.attempts.gate_checks import AttemptBase
from remit.domain.attempts.state import Attempt, branch_of, may_go_on
from remit.domain.callers import Caller
from remit.domain.delegation.grades import Check
from remit.domain.delegation.packet import Packet
from remit.domain.gates import GateRun
from remit.domain.limits import clip
from remit.domain.missions.candidates import ExaminedCommit, check_of
from remit.domain.presences.state import MAX_WORKING_SET
from remit.domain.refusals import Refusal
from remit.domain.runs.state import STOPPED, RunEnding
from remit.domain.secrets import mask
from remit.projections.attempts import Attempts
from remit.projections.board import Board
from remit.projections.runners import Runners
from remit.service import blocks
from remit.service.app import App
from remit.service.attempts import queue
from remit.service.attempts.packets import packet_for, prompt_for
from remit.service.attempts.preflight import attempt_base, check_gate, red_first
from remit.service.brains.binding import locate
from remit.service.delegation.debriefs import DebriefRequest, debrief
from remit.service.delegation.lookup import load_delegation
from remit.service.missions.gate_runs import examine_commit, record_gate
from remit.service.missions.lifecycle import append_letter
from remit.service.ports.runners import Stop
from remit.service.proofs import prove
from remit.service.runs.calls import Job
from remit.service.runs.lifecycle import start_run
from remit.service.runs.loop import perform

_REPORT_CHARACTERS = 20_000


@dataclass
class TryChecker:
    """Commits each try's work, looks for a breach, and gates it. It keeps what the debrief and the candidate need."""

    app: App
    attempt_id: str
    base: AttemptBase
    packet: Packet | None
    stop: Stop
    checks: list[Check] = field(default_factory=list)
    green: tuple[ExaminedCommit, GateRun] | None = None
    hold: Hold | None = None
    """Why the gate gave no verdict on the last try."""

    def check(self) -> RunEnding | None:
        """Say what is wrong with the try that has just ended, if anything."""
        app, mission, runner = self.app, self.base.mission, self.base.runner.name
        if self.stop():
            return STOPPED
        message = f"{clip(mission.title, 200)}\n\nLeft uncommitted by {runner}, in {mission.mission_id}.\n"
        commit = app.workspaces.commit(self.attempt_id, runner, message)
        checkout = locate(app, Caller(app.workspaces.folder(self.attempt_id)))
        examined = examine_commit(
            app, self.base.brain, checkout, mission.block_id, declared=mission.block_declared, revision=commit
        )
        start_tree = app.repositories.tree(checkout.root, self.base.start)
        return (
            self._breach(examined)
            or tries.no_change(runner, mission, examined.work, start_tree)
            or self._gate(examined)
        )

    def hand_back(self) -> None:
        """Record that the work goes back to the agent."""
        mission_id = self.base.mission.mission_id
        with self.app.log.transaction() as log:
            if letter := tries.next_try_letter(log.of(Board)[mission_id], self.base.runner.name):
                append_letter(log, mission_id, letter)

    def _gate(self, examined: ExaminedCommit) -> RunEnding | None:
        app, base, mission_id = self.app, self.base, self.base.mission.mission_id
        gate = base.runner.with_search_path(examined.gate) if examined.gate else base.gate
        work = examined.work
        run = prove(app, base.brain.brain_id, base.root, work.commit, gate, base=work.base, stop=self.stop)
        if self.stop():
            return STOPPED
        app.programs.note(mission_id, f"The gate `{run.command}` is {run.result} on {run.commit[:12]}.")
        self.checks.append(check_of(run))
        self.hold = tries.gate_hold(mission_id, run)
        if (failure := tries.gate_failure(run)) is None:
            self.green = ExaminedCommit(examined.work, examined.block, gate), run
            return None
        with app.log.transaction() as log:
            if not log.of(Board)[mission_id].phase.final:
                record_gate(app, log, mission_id, examined, run, base.runner.name)
        return failure

    def _breach(self, examined: ExaminedCommit) -> RunEnding | None:
        """Look for a breach of today's fences and the packet's, also in a fenced file that git ignores."""
        app, touched = self.app, set(examined.work.paths)
        with app.log.read() as view:
            fences = blocks.fences(view, self.base.mission.brain_id)
            delegation = load_delegation(view, self.packet.delegation_id) if self.packet else None
        if delegation:
            own = delegation.packet.scope.must_not_touch
            checkout = locate(app, Caller(delegation.baseline.root))
            seen = app.changes.since(checkout, delegation.baseline, own, delegation.delegated.baseline.snapshot)
            fences, touched = (*fences, *own), touched | {change.path for change in seen.changes}
        return tries.breach(self.base.runner.name, touched, fences)


def build(app: App, attempt: Attempt, unwanted: Stop) -> None:
    folder = app.workspaces.folder(attempt.attempt_id)

    def vanished() -> bool:
        return not app.places.exists(f"{folder}/.git")

    prepared = _prepare(app, attempt, unwanted, lambda: unwanted() or vanished())
    if isinstance(prepared, Hold):
        return _give_up(app, attempt, prepared)
    job, checker = prepared
    ending = perform(app, job, checker.packet.expected_change[:MAX_WORKING_SET] if checker.packet else ())
    ending = tries.last_ending(ending, vanished=vanished())
    if checker.hold:
        return _give_up(app, attempt, checker.hold)
    _debrief(app, job, checker, ending)

    base, green = checker.base, checker.green
    proven = red_first(app, base, green[0].gate or base.gate, green[0].work, unwanted) if green else None
    kept = queue.close_worktree(app, attempt)
    with app.log.transaction() as log:
        attempt, mission = queue.with_mission(log, attempt.attempt_id)
        if green and may_go_on(attempt, mission):
            mission = record_gate(app, log, mission.mission_id, *green, job.runner.name, proven)
            log.append(*decide.end(attempt, kept, log.now))
            others = log.of(Attempts).open_for(mission.mission_id)
            order = queue.judge_order(log, mission, automatic=attempt.order.automatic)
            log.append(*decide.queue_judge(others, mission, order, app.new_id("att"), app.host, log.now))
        elif attempt.running:
            queue.fail(log, attempt, tries.reason_of(ending), mask(ending.remark), kept)
    return None


def _prepare(app: App, attempt: Attempt, unwanted: Stop, stop: Stop) -> tuple[Job, TryChecker] | Hold:
    """Do all that comes before any spend. Whatever is refused here leaves the mission waiting, with the cause."""
    mission_id, order, base = attempt.mission_id, attempt.order, None
    try:
        with app.log.read() as view:
            mission = view.of(Board)[mission_id]
            base = attempt_base(app, view, mission, view.of(Runners).runners.get(order.runner_id), order.runner)
        if hold := check_gate(app, base, unwanted, automatic=order.automatic):
            return hold
        runner, branch = base.runner, branch_of(mission_id)
        place = app.workspaces.open(attempt.attempt_id, base.root, branch, base.start, base.gate, unwanted)
        packet = packet_for(app, Caller(place.folder), mission, runner.runner_id)
        if packet is None:
            app.programs.note(mission_id, "The task led to no file, so it has no packet, and gets no debrief.")
        with app.log.transaction() as log:
            letter = decide.first_try_letter(attempt, runner, packet.delegation_id if packet else None)
            append_letter(log, mission_id, letter)
            task = prompt_for(log, mission, packet, base.gate.command)
            setting, cap_usd = decide.run_terms(attempt, runner, place.folder)
            run = start_run(app, log, app.new_id("run"), runner, task, setting, cap_usd=cap_usd)
    except Refusal as refusal:
        return Hold.of(refusal, base.grounds if base else None)
    checker = TryChecker(app, attempt.attempt_id, base, packet, stop)
    return Job(run, runner, task, place, stop, checker.check, checker.hand_back), checker


def _give_up(app: App, attempt: Attempt, hold: Hold) -> None:
    app.programs.note(attempt.mission_id, f"{hold.code}: {hold.message}\n{hold.output_tail}")
    kept = queue.close_worktree(app, attempt)
    with app.log.transaction() as log:
        log.append(*decide.give_up(*queue.with_mission(log, attempt.attempt_id), hold, kept, log.now))


def _debrief(app: App, job: Job, checker: TryChecker, ending: RunEnding) -> None:
    """Grade all the tries together, once. If the agent has debriefed by itself, that stands."""
    if checker.packet and (outcome := tries.outcome_of(ending)):
        request = DebriefRequest(
            checker.packet.delegation_id,
            outcome,
            report=ending.output[-_REPORT_CHARACTERS:],
            checks=tuple(checker.checks[-1:]),
            subagent=job.runner.name,
            worktree=job.place.folder,
            id_is_certain=True,
        )
        try:
            debrief(app, Caller(job.place.folder), request)
        except Refusal as refusal:
            app.programs.note(job.run.setting.log, f"Remit made no debrief. {refusal.code}: {refusal.message}")
