"""Fenced files that were committed in worktrees made since a baseline, which the agent may have made itself."""

from collections.abc import Iterator
from pathlib import Path

from remit.adapters.git import reflogs
from remit.adapters.git.differences import paths_moved_by
from remit.adapters.git.fences import Fences
from remit.domain.checkouts import Checkout
from remit.domain.delegation.changes import CommittedElsewhere
from remit.domain.delegation.reflog import MoveKind, Step


def fenced_commits(checkout: Checkout, fences: Fences, taken: float) -> Iterator[CommittedElsewhere]:
    """Read each new worktree's reflog, and each branch's, which outlives a worktree that was removed."""
    common = Path(checkout.common_dir)
    explained: set[str | None] = set()
    made: list[tuple[str, list[Step]]] = []
    for git_dir in (common, *common.glob("worktrees/*")):
        steps = _commits_since(git_dir / "logs/HEAD", taken)
        explained.update(step.new for step in steps)
        other = Checkout("", str(git_dir), checkout.common_dir, None)
        if steps and other.git_dir != checkout.git_dir and reflogs.written_since(other, "commondir", taken):
            made.append((str(Path(git_dir, (git_dir / "gitdir").read_text().strip()).resolve().parent), steps))
    heads = common / "logs/refs/heads"
    missions: set[str | None] = set()
    for log in heads.rglob("*"):
        branch, steps = log.relative_to(heads).as_posix(), _commits_since(log, taken)
        if branch.startswith("remit/"):
            missions.update(step.new for step in steps)
        else:
            made.append((branch, [step for step in steps if step.new not in explained]))
    for place, steps in made:
        paths = paths_moved_by(checkout, [step for step in steps if step.new not in missions])
        if fenced := sorted(filter(fences.cover, paths)):
            yield CommittedElsewhere(place, tuple(fenced))


def _commits_since(log: Path, taken: float) -> list[Step]:
    if not log.is_file() or log.stat().st_mtime < taken:
        return []
    recent = (step for second, step in reflogs.entries_of(log) if second >= int(taken))
    return [step for step in recent if step.kind in (MoveKind.COMMIT, MoveKind.MERGE_COMMIT)]
