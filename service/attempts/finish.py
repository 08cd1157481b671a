"""Ending an attempt that made no candidate, by its worker or by whoever finds it dead."""

from remit.domain.attempts import decide
from remit.domain.attempts.state import Attempt, branch_of
from remit.domain.missions.letters import Reason
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.brains.proof import target_of
from remit.service.delegation.lifecycle import withdraw
from remit.service.missions.lifecycle import append_letter
from remit.service.ports.log import Transaction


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
    """End a builder's attempt that made no candidate, withdraw its packet, and fail its mission."""
    log.append(*decide.end(attempt, kept, log.now))
    mission = log.of(Board)[attempt.mission_id]
    if mission.delegation_id:
        withdraw(log, mission.delegation_id)
    if letter := decide.failure_letter(attempt, mission, reason, note, kept):
        append_letter(app, log, mission.mission_id, letter)
