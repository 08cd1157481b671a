"""What git shows of a mission's work."""

from collections.abc import Sequence

from remit.domain.instants import Instant
from remit.domain.values import Value

MAX_COMMITS_LISTED = 20


class ListedCommit(Value, frozen=True):
    commit: str
    title: str
    """Its subject, masked."""


class BranchWork(Value, frozen=True, omit_defaults=True):
    """A mission's work as it was seen in git."""

    commit: str | None = None
    """Its newest commit, which is remembered once the branch has gone. None if it has made none."""
    base: str | None = None
    """What its change is measured from."""
    commits: tuple[ListedCommit, ...] = ()
    """Its first commits, oldest first."""
    unlisted: int = 0
    committed_at: Instant | None = None
    merged_into: str | None = None
    """The target, or else its upstream, if that holds all of it: merged, squashed or rebased."""
    may_be_merged: bool = False
    """The target holds work that could be its own, or another's. git cannot tell which."""
    is_gone: bool = False
    """Its branch no longer exists, or holds none of it."""
    is_dirty: bool = False
    """The worktree that has its branch checked out has uncommitted changes."""
    tip: str | None = None
    """Where its branch stood. While it stands there, git need not be asked again."""
    clone_id: str | None = None
    squashed: str | None = None
    """The last of the commits beneath it that its branch still has, and that the target holds as a copy."""

    @property
    def commit_count(self) -> int:
        return len(self.commits) + self.unlisted

    @property
    def is_on_branch(self) -> bool:
        return self.commit is not None and not self.is_gone


class DescribedCommit(Value, frozen=True):
    """A commit as git describes it."""

    commit: str
    parents: tuple[str, ...]
    authored_at: Instant
    committed_at: Instant
    subject: str


class CommitRange(Value, frozen=True):
    """Some commits, oldest first, and the commit from which their change is measured."""

    commits: Sequence[DescribedCommit]
    base: str | None
    changes_nothing: bool = False

    @property
    def last(self) -> DescribedCommit:
        return self.commits[-1]
