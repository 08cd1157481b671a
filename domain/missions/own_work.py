"""Which work is a mission's own, so that its gate proves that and nothing else."""

from collections.abc import Container, Sequence

from remit.domain.missions.letters import Work
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal


def has_moved_here(mission: Mission, previous_branch: str | None, *, branch_has_work: bool) -> bool:
    """Whether the caller's branch has taken the place of the mission's: that was renamed, or left before any work."""
    return previous_branch == mission.branch and not branch_has_work


def branch_is_gone(mission: Mission) -> Refusal:
    message = f"The mission's branch {mission.branch} is in no checkout here."
    next_move = f"Fetch it or make it again, as with `git branch {mission.branch} COMMIT`, or open a new mission."
    return Refusal(Code.INVALID_PHASE, message, next_move, mission_id=mission.mission_id, branch=mission.branch)


def first_own_commit(made: Sequence[str], since_opening: Container[str] | None, *, on_target: bool) -> str | None:
    """Find where work began that the target already holds. `made` are the commits made on its branch, oldest first.

    On the target, which is everyone's, only those count that are known to be newer than the mission.
    """
    if since_opening is None:
        return None if on_target else next(iter(made), None)
    return next((commit for commit in made if commit in since_opening), None)


def changes_nothing(work: Work) -> bool:
    return bool(work.base) and not work.paths


def require_work(mission: Mission, work: Work) -> None:
    """Refuse a candidate that changes nothing: its green gate would be the target's own."""
    if changes_nothing(work):
        where = f"The branch {work.branch}" if work.branch else "This checkout"
        message = f"{where} holds no work of this mission, so there is nothing to make a candidate of."
        next_move = "Commit the work on a branch of its own, and gate it there."
        raise Refusal(Code.INVALID_PHASE, message, next_move, mission_id=mission.mission_id, commit=work.commit)
