"""What a branch's reflog says was done on it."""

import re

from remit.adapters.git import program as git

_MAKES_A_COMMIT = re.compile(r"commit(?: \(amend\))?:|cherry-pick:|revert:|am:")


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
