"""Where a retry begins: at today's target, with the work of the missions that failed merged in."""

from remit.domain.attempts.state import branch_of
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.brains.binding import primary_root
from remit.service.brains.proof import target_of


def catch_up(app: App, mission_id: str, failed_id: str) -> str | None:
    """Bring the retry's branch up to the target. If the two conflict, give the commit that its agent must merge.

    With no work to go on from it makes no branch, so that its runner starts as any other does.
    """
    with app.log.read() as view:
        failed = view.of(Board)[failed_id]
        brain, earlier = view.of(Brains)[failed.brain_id], [failed, *view.of(Board).retried_before(failed)]
    root, repositories, branch = primary_root(app, brain), app.repositories, branch_of(mission_id)
    target = target_of(app, brain, root)
    if (tip := repositories.target_tips(root, target).newest if target else None) is None:
        return None
    own = repositories.commit(root, f"refs/heads/{branch}")
    tips = (repositories.commit(root, f"refs/heads/{each.branch}") for each in earlier if each.branch)
    work = own or next((commit for commit in tips if commit and repositories.commits(root, tip, commit)), None)
    if work is None or app.workspaces.join(root, branch, tip, work, f"Merge the work of {failed_id} into {target}"):
        return None
    return tip if own else work
