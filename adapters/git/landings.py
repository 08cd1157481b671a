"""The `Landings` port."""

import fcntl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from remit.adapters.git import edit_commits, lfs_objects, submodule_pointers, targets
from remit.adapters.git import program as git
from remit.adapters.git.commits import Author, make_commit, scratch_commit
from remit.adapters.git.merges import Merger
from remit.adapters.git.worktree_list import worktrees_on
from remit.domain.landing.review import Merge
from remit.domain.refusals import Refusal

_AUTHOR = ("rev-list", "-1", "--no-commit-header", "--format=%ae%x00%an")


class GitLandings:
    def __init__(self, scratch_dir: Path) -> None:
        self._scratch_dir = scratch_dir

    @contextmanager
    def lock(self, brain_id: str) -> Iterator[None]:
        with open(self._scratch_dir / f"landing-{brain_id.encode().hex()}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def trial_merge(
        self, root: str, tip: str, commit: str, base: str | None, squashed: Sequence[str]
    ) -> tuple[str, str] | Merge:
        merger = Merger(root)
        merge = merger.candidate(merger.holding(tip, squashed), commit, base)
        tree = git.tree_of(root, tip) if merge.arrived else merge.tree
        return (scratch_commit(root, tree, (tip, commit)), tree) if tree else merge

    def commit(self, root: str, tree: str, parents: Sequence[str], message: str, author_of: str | None = None) -> str:
        email, _, name = git.text(root, *_AUTHOR, author_of).partition("\0") if author_of else ("", "", "")
        return make_commit(root, tree, parents, message, Author(name, email) if name else None)

    def commit_files(self, root: str, head: str, paths: Sequence[str], message: str) -> str:
        return edit_commits.commit_files(root, head, paths, message, self._scratch_dir)

    def set_branch(self, root: str, branch: str, old: str | None, new: str, note: str) -> None:
        edit_commits.set_branch(root, branch, old, new, note)

    def advance_to_own_files(self, root: str, branch: str, old: str, new: str) -> None:
        edit_commits.advance_to_own_files(root, branch, old, new)

    def require_content(self, root: str, clone: str, target: str, old: str, onto: str, new: str) -> None:
        lfs_objects.require(root, old, onto, new, self._scratch_dir)
        if submodule_pointers.any_moved(root, onto, new):
            submodule_pointers.require(root, _checkout(root, target), clone, onto, new)

    def rehearse(self, root: str, target: str, old: str, new: str) -> None:
        targets.rehearse(root, target, old, new, self._scratch_dir)

    def advance(self, root: str, target: str, old: str, new: str) -> None:
        targets.advance(root, target, old, new)
        with suppress(Refusal):  # The target has moved, so the landing stands.
            submodule_pointers.keep(root, _checkout(root, target), old, new)

    def settle(self, root: str) -> None:
        targets.settle(root)


def _checkout(root: str, target: str) -> str:
    return next(iter(worktrees_on(root, target)), root)
