"""What is done with an agent's work after each try: commit it, look for a breach, and gate it."""

from dataclasses import dataclass, field

from remit.domain.attempts.state import Attempt
from remit.domain.callers import Caller
from remit.domain.delegation.grades import Check
from remit.domain.delegation.packet import Packet
from remit.domain.gates import REFUSAL_TAIL_CHARACTERS, GateResult, GateRun
from remit.domain.limits import clip
from remit.domain.missions.candidates import ExaminedCommit, check_of
from remit.domain.missions.letters import Draft, Phase, Reason
from remit.domain.paths import covering
from remit.domain.runners.events import Runner
from remit.domain.runs.events import RunStatus
from remit.domain.runs.state import STOPPED, RunEnding
from remit.projections.board import Board
from remit.service import blocks
from remit.service.app import App
from remit.service.attempts.preflight import AttemptBase
from remit.service.brains.binding import locate
from remit.service.delegation.lookup import load_delegation
from remit.service.missions.gate_runs import record_gate
from remit.service.missions.lifecycle import append_letter
from remit.service.missions.work import examine_commit
from remit.service.ports.runners import Stop


@dataclass
class TryChecker:
    app: App
    attempt: Attempt
    ground: AttemptBase
    runner: Runner
    packet: Packet | None
    stop: Stop
    checks: list[Check] = field(default_factory=list)
    green: tuple[ExaminedCommit, GateRun] | None = None

    def __call__(self) -> RunEnding | None:
        app, mission, name = self.app, self.ground.mission, self.attempt.attempt_id
        if self.stop():
            return STOPPED
        message = f"{clip(mission.title, 200)}\n\nLeft uncommitted by {self.runner.name}, in {mission.mission_id}.\n"
        commit = app.workspaces.commit(name, self.runner.name, message)
        checkout = locate(app, Caller(app.workspaces.folder(name)))
        examined = examine_commit(
            app, self.ground.brain, checkout, mission.block_id, declared=mission.block_declared, revision=commit
        )
        if breached := self._breached(examined):
            remark = f"{self.runner.name} changed what it must not touch: {', '.join(breached[:20])}."
            return RunEnding(RunStatus.FAILURE, remark=remark, reason=Reason.BREACH)
        # A retry may find its work done. Work that was sent back must change.
        as_it_was = examined.work.tree == app.repositories.tree(checkout.root, self.ground.start)
        if not examined.work.paths or (as_it_was and mission.phase is not Phase.JUDGING):
            return RunEnding(RunStatus.FAILURE, remark=f"{self.runner.name} changed nothing.", reason=Reason.NO_CHANGE)
        return self._gate(examined)

    def _gate(self, examined: ExaminedCommit) -> RunEnding | None:
        app, mission_id = self.app, self.attempt.mission_id
        gate = self.runner.with_search_path(examined.gate) if examined.gate else self.ground.gate
        run = app.gates.run(self.ground.root, examined.work.commit, gate, self.stop)
        if self.stop():
            return STOPPED
        app.programs.note(mission_id, f"The gate `{run.command}` is {run.result} on {run.commit[:12]}.")
        self.checks.append(check_of(run))
        if run.result is GateResult.GREEN:
            self.green = ExaminedCommit(examined.work, examined.block, gate), run
            return None
        with app.log.transaction() as log:
            if not log.of(Board)[mission_id].phase.final:
                record_gate(app, log, mission_id, examined, run, self.runner.name)
        remark = f"The gate `{run.command}` is {run.result}.\n{run.output_tail[-REFUSAL_TAIL_CHARACTERS:]}"
        return RunEnding(RunStatus.VERIFY_FAILED, remark=remark, reason=Reason.GATE_FAILED)

    def again(self) -> None:
        """The work goes back to the agent."""
        with self.app.log.transaction() as log:
            if log.of(Board)[self.attempt.mission_id].phase is Phase.GATE:
                append_letter(self.app, log, self.attempt.mission_id, Draft(Phase.EXECUTING, self.runner.name))

    def _breached(self, examined: ExaminedCommit) -> list[str]:
        """Today's fences count as well as the packet's, and so does a fenced file that git ignores."""
        app, touched = self.app, set(examined.work.paths)
        with app.log.read() as view:
            fences = blocks.fences(view, self.attempt.brain_id)
            delegation = load_delegation(view, self.packet.delegation_id) if self.packet else None
        if delegation:
            own = delegation.packet.scope.must_not_touch
            checkout = locate(app, Caller(delegation.baseline.root))
            seen = app.changes.since(checkout, delegation.baseline, own, delegation.delegated.baseline.snapshot)
            fences, touched = (*fences, *own), touched | {change.path for change in seen.changes}
        return sorted(path for path in touched if covering(fences, path))
