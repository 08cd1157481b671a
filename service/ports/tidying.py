"""What tidying asks of git and the file system."""

from collections.abc import Sequence
from typing import Protocol

from remit.domain.tidying.decide import Hindrance, LocalBranch, Worktree


class Tidier(Protocol):
    def branches(self, root: str, worktrees: Sequence[Worktree], only: str | None = None) -> list[LocalBranch]: ...

    def worktrees(self, root: str) -> list[Worktree]: ...

    def has_own_change(
        self, root: str, clones: Sequence[str], tips: Sequence[str], commit: str, base: str | None, landed: str | None
    ) -> bool:
        """Whether `commit` brings one that `tips` have neither as it is, nor rebased, nor within a squash.

        Its mission's own work began at `base`, and Remit itself squashed all up to `landed`.
        """

    def built_on(self, root: str, commit: str, tips: Sequence[str]) -> list[str]:
        """The branches that hold `commit`, unless one of `tips` does."""

    def why_kept(self, folder: str) -> Hindrance | None:
        """What a worktree has that would be missed, or who is in it."""

    def remove_worktree(self, root: str, folder: str) -> None: ...

    def remove_branch(self, root: str, branch: str, commit: str) -> None:
        """Delete a branch and its settings, or refuse if it has left `commit`."""

    def replaced(self, root: str) -> dict[str, tuple[str, str]]:
        """By the ref that keeps it, each branch that a runner's change was made anew on, and what it was before."""

    def remove_ref(self, root: str, ref: str, commit: str) -> None:
        """Delete a ref, or refuse if it has left `commit`."""

    def logs(self) -> list[str]:
        """The names of the runners' logs on this host."""

    def remove_log(self, name: str) -> None: ...
