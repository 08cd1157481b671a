"""What landing asks of git."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from remit.domain.landing.review import FileDiff, Merge


class Previews(Protocol):
    """Questions that write nothing to any repository. `clones` are the git directories that may hold the commits."""

    def merge(self, root: str, clones: Sequence[str], tip: str, commit: str) -> Merge: ...

    def conflicts(self, root: str, clones: Sequence[str], one: str, other: str) -> tuple[str, ...]: ...

    def diff(self, root: str, clones: Sequence[str], tip: str, commit: str) -> list[FileDiff]:
        """What merging `commit` would change in `tip`; where they conflict, what it changed since they parted."""

    def bodies(self, root: str, holding: str, branch: str | None = None) -> dict[str, str]:
        """By commit, the message bodies that hold a text: on one branch, or on all."""


class Landings(Protocol):
    def lock(self, brain_id: str) -> AbstractContextManager[None]:
        """Wait until no other process of this host is landing in the brain, and keep them out."""

    def copy_commit(self, root: str, clone: str, commit: str) -> bool:
        """Make sure that the repository holds `commit`, copying it from `clone`. False if neither has it."""

    def merge_tree(self, root: str, tip: str, commit: str) -> str:
        """Write the tree of a clean merge."""

    def commit(self, root: str, tree: str, parents: Sequence[str], message: str, author_of: str | None = None) -> str:
        """Make a commit that no branch holds yet."""

    def check(self, root: str, target: str, old: str, new: str) -> None:
        """Refuse if `advance` would refuse now, and change nothing."""

    def advance(self, root: str, target: str, old: str, new: str) -> None:
        """Move the target, and the worktree that has it checked out, or refuse and move neither."""
