"""Ending an attempt that made no candidate, by its worker or by whoever finds it dead."""

from remit.domain.attempts.events import CandidateJudged, Hold, Opinion
from remit.domain.attempts.state import Attempt, branch_of
from remit.domain.missions.letters import Draft, Phase, Reason
from remit.domain.refusals import Refusal
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.attempts import queue
from remit.service.brains.proof import target_of
from remit.service.delegation.lifecycle import withdraw
from remit.service.missions.lifecycle import append_letter
from remit.service.ports.log import Transaction


def hold_of(refusal: Refusal, grounds: str | None = None) -> Hold:
    return Hold(refusal.code, refusal.message, refusal.next_move, str(refusal.evidence.get("output_tail", "")), grounds)


def close_worktree(app: App, attempt: Attempt) -> str | None:
    """Close its worktree, and give the folder if it had to stay. A branch that the mission never got goes too."""
    with app.log.read() as view:
        brain, mission = view.of(Brains)[attempt.brain_id], view.of(Board)[attempt.mission_id]
    if (clone := brain.primary(app.host)) is None:
        return None
    if kept := app.workspaces.close(attempt.attempt_id, clone.root, attempt.order.runner):
        app.programs.note(attempt.mission_id, f"Kept {kept}: not all in it is on the mission's branch.")
    branch = branch_of(attempt.mission_id)
    if mission.branch != branch and (target := target_of(app, brain, clone.root)):
        app.workspaces.drop_branch(clone.root, branch, f"refs/heads/{target}")
    return kept


def fail(app: App, log: Transaction, attempt: Attempt, reason: Reason, note: str, kept: str | None) -> None:
    """A mission that has ended stays as it is, and so does a candidate that the agent gated by itself."""
    queue.end(log, attempt, kept)
    mission = log.of(Board)[attempt.mission_id]
    if mission.delegation_id:
        withdraw(log, mission.delegation_id)
    if not mission.phase.final and mission.phase is not Phase.MERGE_WAIT:
        note += f"\nIts worktree was kept: {kept}" if kept else ""
        order = attempt.order
        append_letter(
            app,
            log,
            mission.mission_id,
            Draft(Phase.FAILED, order.runner, note, runner_id=order.runner_id, reason=reason),
        )


def opine(log: Transaction, attempt: Attempt, opinion: Opinion) -> None:
    """Beside the candidate, and in no letter, so that it moves nothing."""
    if queue.is_wanted(log, attempt):
        log.append(CandidateJudged(attempt.mission_id, attempt.brain_id, opinion, at=log.now))
    queue.end(log, attempt)
