"""What is done with an agent's work after each try: commit it, look for a breach, and gate it."""

from dataclasses import dataclass, field

from remit.domain.attempts import tries
from remit.domain.attempts.gate_checks import AttemptBase
from remit.domain.callers import Caller
from remit.domain.delegation.grades import Check
from remit.domain.delegation.packet import Packet
from remit.domain.gates import GateRun
from remit.domain.limits import clip
from remit.domain.missions.candidates import ExaminedCommit, check_of
from remit.domain.runs.state import STOPPED, RunEnding
from remit.projections.board import Board
from remit.service import blocks
from remit.service.app import App
from remit.service.brains.binding import locate
from remit.service.delegation.lookup import load_delegation
from remit.service.missions.gate_runs import examine_commit, record_gate
from remit.service.missions.lifecycle import append_letter
from remit.service.ports.runners import Stop


@dataclass
class TryChecker:
    """Checks each try of one attempt, and keeps what its debrief and its candidate need."""

    app: App
    attempt_id: str
    base: AttemptBase
    packet: Packet | None
    stop: Stop
    checks: list[Check] = field(default_factory=list)
    green: tuple[ExaminedCommit, GateRun] | None = None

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
                append_letter(self.app, log, mission_id, letter)

    def _gate(self, examined: ExaminedCommit) -> RunEnding | None:
        app, base, mission_id = self.app, self.base, self.base.mission.mission_id
        gate = base.runner.with_search_path(examined.gate) if examined.gate else base.gate
        run = app.gates.run(base.root, examined.work.commit, gate, self.stop)
        if self.stop():
            return STOPPED
        app.programs.note(mission_id, f"The gate `{run.command}` is {run.result} on {run.commit[:12]}.")
        self.checks.append(check_of(run))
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
