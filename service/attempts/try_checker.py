"""Checking each of a builder's tries."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from remit.domain.attempts import tries
from remit.domain.attempts.events import Hold, Resumption
from remit.domain.attempts.gate_checks import AttemptBase
from remit.domain.callers import Caller
from remit.domain.delegation.grades import Check
from remit.domain.delegation.packet import Packet
from remit.domain.gates import Gate, GateRun
from remit.domain.limits import clip
from remit.domain.missions import pre_commit
from remit.domain.missions.candidates import ExaminedCommit, check_of
from remit.domain.missions.letters import Work
from remit.domain.missions.pre_commit import PreCommitHook
from remit.domain.missions.warnings import CandidateWarning
from remit.domain.refusals import Code, Refusal
from remit.domain.runs.state import STOPPED, RunEnding
from remit.projections.board import Board
from remit.service import blocks
from remit.service.app import App
from remit.service.brains.binding import locate
from remit.service.delegation.lookup import load_delegation
from remit.service.missions import warnings
from remit.service.missions.gate_runs import examine_work, record_gate
from remit.service.missions.lifecycle import append_letter
from remit.service.missions.lookup import assignment_of
from remit.service.missions.subjects import commit_subject
from remit.service.ports.processes import Stop
from remit.service.proofs import prove


@dataclass
class TryChecker:
    """Commits each try's work, looks for a breach, and gates it. It keeps what the debrief and the candidate need."""

    app: App
    attempt_id: str
    base: AttemptBase
    packet: Packet | None
    stop: Stop
    hook: PreCommitHook | None
    """As it was before the agent began, who shares the repository's hooks and settings."""
    resumes: Resumption
    """What another attempt would go on from, if this one were interrupted before its first try."""
    is_resumed: bool = False
    touched: tuple[str, ...] | None = None
    """The paths of the mission's own change, as of the last try that was checked."""
    checks: list[Check] = field(default_factory=list)
    green: tuple[ExaminedCommit, GateRun] | None = None
    hold: Hold | None = None
    """Why the gate gave no verdict on the last try."""

    def check(self) -> RunEnding | None:
        """Say what is wrong with the try that has just ended, if anything."""
        app, mission, runner = self.app, self.base.mission, self.base.runner.name
        if self.stop():
            return STOPPED
        with app.log.read() as view:
            subject = commit_subject(app, view, mission.mission_id)
        message = f"{clip(subject, 200)}\n\nLeft uncommitted by {runner}, in {mission.mission_id}.\n"
        try:
            commit = app.workspaces.commit(self.attempt_id, runner, message)
        except Refusal as refusal:
            if refusal.code is not Code.MERGE_CONFLICT:
                raise
            return tries.unfinished(refusal)
        checkout = locate(app, Caller(app.workspaces.folder(self.attempt_id)))
        examined = examine_work(app, self.base.brain, checkout, mission, commit)
        self.touched = tuple(examined.work.paths)
        return (
            self._breach(examined) or tries.no_change(runner, examined.work, self.resumes.tree) or self._prove(examined)
        )

    def hand_back(self) -> None:
        """Record that the work goes back to the agent."""
        mission_id = self.base.mission.mission_id
        with self.app.log.transaction() as log:
            if letter := tries.next_try_letter(log.of(Board)[mission_id], self.base.runner.name):
                append_letter(log, mission_id, letter)

    def _prove(self, examined: ExaminedCommit) -> RunEnding | None:
        """Run the pre-commit hook and then the gate."""
        app, base = self.app, self.base
        gate = base.gate_for(examined)
        warned = (*warnings.in_commits(app, base.root, examined.work), *self._run_hook(examined.work, gate))
        if self.stop():
            return STOPPED
        return tries.hook_failure(warned) or self._gate(replace(examined, warnings=warned), gate)

    def _run_hook(self, work: Work, gate: Gate) -> list[CandidateWarning]:
        app, base = self.app, self.base
        if self.hook is None:
            return []
        if app.workspaces.pre_commit(base.root, self.hook.folder) != self.hook:
            return [pre_commit.NOT_TRUSTED]
        return warnings.from_hook(app, base.brain, base.root, work, gate, self.hook, self.stop)

    def _gate(self, examined: ExaminedCommit, gate: Gate) -> RunEnding | None:
        app, base, mission_id = self.app, self.base, self.base.mission.mission_id
        work = examined.work
        run = prove(app, base.brain.brain_id, base.root, work.commit, gate, base=work.base, stop=self.stop)
        if self.stop():
            return STOPPED
        app.programs.note(mission_id, f"The gate `{run.command}` is {run.result} on {run.commit[:12]}.")
        self.checks.append(check_of(run))
        self.hold = tries.gate_hold(mission_id, run)
        if (failure := tries.gate_failure(run)) is None:
            self.green = replace(examined, gate=gate), run
            return None
        with app.log.transaction() as log:
            if not log.of(Board)[mission_id].phase.final:
                record_gate(log, mission_id, examined, run, base.runner.name)
        return tries.with_left_out(failure, app.workspaces.left_out(self.attempt_id))

    def _breach(self, examined: ExaminedCommit) -> RunEnding | None:
        """Look for a breach of today's fences and the packet's, also in a fenced file that git ignores."""
        app, touched = self.app, set(examined.work.paths)
        with app.log.read() as view:
            mission = self.base.mission  # Its own fences hold even where it has no packet.
            fences = (*blocks.fences(view, mission.brain_id), *assignment_of(view, mission.mission_id).fences)
            delegation = load_delegation(view, self.packet.delegation_id) if self.packet else None
        if delegation:
            own = delegation.packet.scope.must_not_touch
            checkout = locate(app, Caller(delegation.baseline.root))
            seen = app.changes.since(checkout, delegation.baseline, own, delegation.delegated.baseline.snapshot)
            fences, touched = (*fences, *own), touched | {change.path for change in seen.changes}
        return tries.breach(self.base.runner.name, touched, fences)
