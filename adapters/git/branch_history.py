"""What a reflog says was done on a branch, or in a worktree."""

import re

from remit.adapters.git import program as git

REPLACED_REFS = "refs/remit/replaced/"
"""Holds what a branch was before it was moved off commits that must not land."""
_MAKES_A_COMMIT = re.compile(r"commit(?: \(amend\))?:|cherry-pick:|revert:|am:")
_LEFT_DETACHED = re.compile(r"checkout: moving from ([0-9a-f]{40,64}) to ")


def commits_made_on(root: str, branch: str) -> list[str]:
    entries = reversed(reflog(root, f"refs/heads/{branch}"))
    return [commit for commit, action in entries if _MAKES_A_COMMIT.match(action)]


def previous_branch(root: str, branch: str) -> str | None:
    own = re.escape(branch)
    arrival = re.compile(rf"checkout: moving from (\S+) to {own}|Branch: renamed refs/heads/(\S+) to refs/heads/{own}")
    arrivals = filter(None, (arrival.fullmatch(action) for _, action in reflog(root, "HEAD")))
    return next((name for found in arrivals if (name := found[1] or found[2]) != branch), None)


def detached_heads_left(root: str) -> list[str]:
    """The commits at which a worktree's head was detached when it moved on. Only its reflog may still name them."""
    moves = (_LEFT_DETACHED.match(action) for _, action in reflog(root, "HEAD"))
    return list(dict.fromkeys(found[1] for found in moves if found))


def reflog(root: str, ref: str) -> list[tuple[str, str]]:
    """Each entry's commit and action, newest first."""
    listed = git.lookup(root, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", ref, "--")
    return [line.partition(" ")[::2] for line in (listed or "").split("\n") if line]
