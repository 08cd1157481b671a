"""What changed in a worktree, and the moment against which that is measured."""

from enum import StrEnum

from remit.domain.checkouts import Snapshot
from remit.domain.values import Checked, Value


class ChangeStatus(StrEnum):
    """How a path changed. A rename is one deletion and one addition, so that each is classed."""

    ADDED = "added"
    MODIFIED = "modified"
    DELETED = "deleted"
    TOUCHED = "touched"
    """Named by the grader, who did not say how it changed."""


class Change(Checked, frozen=True):
    """One changed path, from the repository's root, and how it changed."""

    path: str
    status: ChangeStatus


class Baseline(Value, frozen=True):
    """A worktree as an agent found it."""

    root: str
    git_dir: str
    snapshot: Snapshot
    guarded: dict[str, str]
    """The content ids of fenced files that git ignores."""
    stash: str | None
    """The newest stash. Popping one leaves no other trace."""
    taken: float
    """Seconds since the epoch on the clock that dates files, which need not be the log's."""


class Observation(Value, frozen=True):
    """What git can tell of a worktree since its baseline."""

    changes: tuple[Change, ...]
    """The agent's."""
    unlike_packet: tuple[str, ...]
    """Every path whose content is not what the packet was mapped from, whoever changed it."""
    doubts: tuple[str, ...]
    """Plain sentences on why some path may be on the wrong side."""
    head: str | None


def status_of(*, existed: bool, exists: bool) -> ChangeStatus:
    if not exists:
        return ChangeStatus.DELETED
    return ChangeStatus.MODIFIED if existed else ChangeStatus.ADDED
