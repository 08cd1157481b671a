"""Where a branch is checked out, and what its reflog says was done on it."""

import os
import re
from typing import NamedTuple

from remit.adapters.git import program as git

_MAKES_A_COMMIT = re.compile(r"commit(?: \(amend\))?:|cherry-pick:|revert:|am:")


class ListedWorktree(NamedTuple):
    folder: str
    branch: str | None
    is_locked: bool


def listed_worktrees(root: str) -> list[ListedWorktree]:
    """Read `git worktree list`, which begins with the main worktree, and includes those whose folder has gone."""
    listing = os.fsdecode(git.run(root, "worktree", "list", "--porcelain", "-z").stdout)
    records = (dict(line.partition(" ")[::2] for line in each.split("\0")) for each in listing.split("\0\0") if each)
    return [
        ListedWorktree(each["worktree"], each.get("branch", "").removeprefix("refs/heads/") or None, "locked" in each)
        for each in records
    ]


def worktrees_on(root: str, branch: str) -> list[str]:
    """The worktrees that have a branch checked out, and still exist."""
    folders = [each.folder for each in listed_worktrees(root) if each.branch == branch]
    # git lists a main worktree whose git directory is kept elsewhere, as a submodule's is, under that directory.
    git_dir = git.text(root, "rev-parse", "--absolute-git-dir")
    folders = [root if folder == git_dir else folder for folder in folders]
    return [folder for folder in folders if os.path.exists(os.path.join(folder, ".git"))]


def commits_made_on(root: str, branch: str) -> list[str]:
    entries = reversed(_reflog(root, f"refs/heads/{branch}"))
    return [commit for commit, action in entries if _MAKES_A_COMMIT.match(action)]


def previous_branch(root: str, branch: str) -> str | None:
    own = re.escape(branch)
    arrival = re.compile(rf"checkout: moving from (\S+) to {own}|Branch: renamed refs/heads/(\S+) to refs/heads/{own}")
    arrivals = filter(None, (arrival.fullmatch(action) for _, action in _reflog(root, "HEAD")))
    return next((name for found in arrivals if (name := found[1] or found[2]) != branch), None)


def _reflog(root: str, ref: str) -> list[tuple[str, str]]:
    """Each entry's commit and action, newest first."""
    listed = git.lookup(root, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", ref, "--")
    return [line.partition(" ")[::2] for line in (listed or "").splitlines()]
