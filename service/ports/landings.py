"""What landing asks of git."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from remit.domain.landing.review import CommitFacts, FileDiff, Merge, WrittenOn


class Previews(Protocol):
    """Questions that write nothing to any repository. `clones` are the git directories that may hold the commits."""

    def has(self, root: str, clones: Sequence[str], commit: str) -> bool: ...

    def merge(
        self, root: str, clones: Sequence[str], tip: str, commit: str, base: str | None, squashed: Sequence[str] = ()
    ) -> Merge:
        """What merging the work between `base` and `commit` onto `tip` would come to.

        `squashed` are commits beneath `commit` whose change `tip` holds, though it may not descend from them.
        """

    def conflicts(self, root: str, clones: Sequence[str], tip: str, one: str, other: str) -> tuple[str, ...]:
        """Where the second of two commits would conflict with the first, once that has landed on `tip`."""

    def diff(
        self,
        root: str,
        clones: Sequence[str],
        tip: str,
        commit: str,
        base: str | None = None,
        squashed: Sequence[str] = (),
    ) -> list[FileDiff]:
        """What merging `commit` would change in `tip`; where they conflict, what it changed since they parted."""

    def worktree_diff(
        self, root: str, clones: Sequence[str], base: str, only: Sequence[str] | None = None
    ) -> list[FileDiff]:
        """How the worktree at `root` differs from `base`, with all that is not ignored, or `only` some paths."""

    def change_of(self, root: str, clones: Sequence[str], before: str, after: str, path: str) -> FileDiff | None:
        """What became of one file of `before` in `after`, under whatever name. None if nothing did."""

    def texts(self, root: str, clones: Sequence[str], names: Sequence[str]) -> dict[str, str]:
        """By its name, as `COMMIT:PATH`, the text of each of these files that exists and is short."""

    def commits(self, root: str, clones: Sequence[str], commit: str, *excluded: str) -> tuple[CommitFacts, ...]:
        """Those that `commit` has and none of `excluded` has, the newest first."""

    def paths_touched(self, root: str, clones: Sequence[str], base: str, *tips: str) -> frozenset[str] | None:
        """The paths that any commit of `tips` has changed since `base`. None if there are too many commits to read."""

    def brought_back(self, root: str, clones: Sequence[str], tip: str, commit: str, base: str) -> tuple[str, ...]:
        """The paths in which merging the work would restore what `tip` once had a copy of, and has taken back."""

    def patch_ids(self, root: str, clones: Sequence[str], commit: str, *excluded: str) -> frozenset[str]:
        """For the same commits, hashes of their changes, which a rebase or a cherry-pick keeps."""

    def made_on_branches(self, clone: str, but: str | None = None) -> WrittenOn:
        """Where commits were written, by the reflogs of all branches `but` one."""

    def commits_saying(self, root: str, text: str, branch: str) -> list[str]:
        """The commits of a branch whose messages hold a text, newest first."""


class Landings(Protocol):
    def lock(self, brain_id: str) -> AbstractContextManager[None]:
        """Wait until no other process of this host is landing in the brain, and keep them out."""

    def trial_merge(
        self, root: str, tip: str, commit: str, base: str | None, squashed: Sequence[str]
    ) -> tuple[str, str] | Merge:
        """Merge as `Previews.merge` does. Give a commit on no branch and its tree, or else the conflicts."""

    def commit(self, root: str, tree: str, parents: Sequence[str], message: str, author_of: str | None = None) -> str:
        """Make a commit that no branch holds yet, signed if the repository asks for that and it can be."""

    def require_content(self, root: str, clone: str, target: str, old: str, onto: str, new: str) -> None:
        """Refuse if `new` names large files or submodule commits that `old` did not, and that are missing.

        `new` is a merge onto `onto`, of a candidate from `clone`. It may only add objects.
        """

    def rehearse(self, root: str, target: str, old: str, new: str) -> None:
        """Refuse if `advance` would refuse now."""

    def advance(self, root: str, target: str, old: str, new: str) -> None:
        """Move the target, and the worktree that has it checked out, or refuse and leave both as they were."""

    def settle(self, root: str) -> None:
        """Complete or undo the update of a checkout that a crash cut short."""

    def commit_files(self, root: str, head: str, paths: Sequence[str], message: str) -> str:
        """Make a commit on `head` of these files as they are on disk. No branch or index changes."""

    def set_branch(self, root: str, branch: str, old: str | None, new: str, note: str) -> None:
        """Move a branch that is at `old`, or make one, with a note in its reflog."""

    def advance_to_own_files(self, root: str, branch: str, old: str, new: str) -> None:
        """Move a checkout's branch and index to a commit that `commit_files` made of its files."""
