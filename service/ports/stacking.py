"""Bringing commits together in a clone: copying, merging, and moving a runner's branch onto them."""

from collections.abc import Sequence
from typing import Protocol

from remit.domain.values import Value


class Unmerged(Value, frozen=True):
    """A commit that conflicts with a branch, for an agent to bring in."""

    commit: str
    paths: tuple[str, ...] = ()
    is_picked: bool = False
    """Only its own change is wanted, and none of its history."""


class Stacker(Protocol):
    def copy_commit(self, root: str, clone: str, commit: str, since: str | None) -> bool:
        """Copy `commit` from `clone`, with the large files that are new `since` a tip. False if neither has it."""

    def combine(self, root: str, commits: Sequence[str], squashed: Sequence[str]) -> str:
        """Give a commit that holds all of these, or refuse as `merge_conflict`. The first has copies of `squashed`."""

    def move_onto(self, root: str, branch: str, tip: str, old: str | None, new: str, *, eager: bool) -> Unmerged | None:
        """Put on top of `new` the work that a branch has from `old` to `tip`, with no commit that only `old` has.

        On a conflict nothing changes, unless it is `eager` and the branch must begin again at `new`.
        """

    def begin_pick(self, worktree: str, commit: str) -> list[str]:
        """Make a commit's change in a worktree without committing, and give the paths in conflict."""
