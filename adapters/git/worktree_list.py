"""Which worktrees a clone has, and where a branch is checked out."""

import os
from typing import NamedTuple

from remit.adapters.git import program as git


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
    git_dir = git.git_dir(root)
    folders = [root if folder == git_dir else folder for folder in folders]
    return [folder for folder in folders if os.path.exists(os.path.join(folder, ".git"))]


def checkouts_of(root: str) -> list[str]:
    """The folder of every worktree of the repository, the main one first."""
    return [each.folder for each in listed_worktrees(root)]


def holder_of(root: str, branch: str) -> str | None:
    """The folder in which git counts a branch as checked out, even if that folder has gone."""
    return git.lookup(root, "for-each-ref", "--format=%(worktreepath)", f"refs/heads/{branch}") or None
