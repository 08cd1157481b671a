"""What Remit knows of a working copy."""

from remit.domain.values import Value


class Checkout(Value, frozen=True):
    """One worktree on this host. Its paths are absolute, with symlinks resolved."""

    root: str
    git_dir: str
    common_dir: str
    """The git directory that all worktrees of one clone share."""
    branch: str | None
    """None on a detached head."""


class Snapshot(Value, frozen=True, omit_defaults=True):
    """A worktree at one moment: enough to tell later what has changed, without storing any content."""

    head: str | None
    """None before the first commit."""
    reflog_length: int
    """The size in bytes of this worktree's reflog."""
    dirty: dict[str, str | None]
    """The blob id of each path that differs from the head, untracked ones included; None where it is deleted."""
    kept: str | None = None
    """The file in the home that holds its whole baseline, which was too long for the log. `dirty` is then partial."""
