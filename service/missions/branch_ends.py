"""When a branch's last mission ended. What an agent does there afterwards is new work."""

from remit.domain.instants import Instant
from remit.projections.board import Board
from remit.projections.mission_commits import MissionCommits
from remit.service.ports.log import View


def last_end_on(view: View, brain_id: str, branch: str | None) -> Instant | None:
    """None if the branch has an open mission, or never had one."""
    board = view.of(Board)
    if branch is None or board.on_branch(brain_id, branch):
        return None
    return next((board[name].updated_at for name in view.of(MissionCommits).on_branch(brain_id, branch, 1)), None)
