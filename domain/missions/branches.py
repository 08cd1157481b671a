"""What git shows of a mission's work."""

from remit.domain.values import Value


class BranchWork(Value, frozen=True, omit_defaults=True):
    """A mission's work as it was seen in git."""

    commit: str | None = None
    """Its newest commit, which is remembered once the branch has gone. None if it has made none."""
    base: str | None = None
    """The commit before its first."""
    is_on_branch: bool = False
    """Its branch exists, and holds that commit."""
    merged_into: str | None = None
    """The target, or else its upstream, if that holds all of it: merged, squashed or rebased."""
    is_dirty: bool = False
    """The worktree that has its branch checked out has uncommitted changes."""
