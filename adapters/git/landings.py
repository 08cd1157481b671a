"""The `Landings` port."""

import fcntl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from remit.adapters.git import program as git
from remit.adapters.git import targets
from remit.adapters.git.commits import Author, make_commit
from remit.adapters.git.previews import merge_tree

_AUTHOR = ("rev-list", "-1", "--no-commit-header", "--format=%ae%x00%an")
# It copies objects from a folder of this machine, and makes or moves no ref.
_FETCH = (
    *("-c", "protocol.file.allow=always", "-c", "protocol.version=2", "fetch", "--quiet", "--no-tags"),
    *("--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-maintenance"),
)


class GitLandings:
    def __init__(self, scratch_dir: Path) -> None:
        self._scratch_dir = scratch_dir

    @contextmanager
    def lock(self, brain_id: str) -> Iterator[None]:
        with open(self._scratch_dir / f"landing-{brain_id.encode().hex()}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def copy_commit(self, root: str, clone: str, commit: str) -> bool:
        def held() -> bool:
            return git.lookup(root, "cat-file", "-e", f"{commit}^{{commit}}") is not None

        return held() or (git.lookup(root, *_FETCH, "--", clone, commit) is not None and held())

    def merge_tree(self, root: str, tip: str, commit: str) -> str:
        tree = merge_tree(root, tip, commit).tree
        assert tree is not None
        return tree

    def commit(self, root: str, tree: str, parents: Sequence[str], message: str, author_of: str | None = None) -> str:
        email, _, name = git.text(root, *_AUTHOR, author_of).partition("\0") if author_of else ("", "", "")
        return make_commit(root, tree, parents, message, Author(name, email) if name else None)

    def check(self, root: str, target: str, old: str, new: str) -> None:
        targets.rehearse(root, target, old, new, self._scratch_dir)

    def advance(self, root: str, target: str, old: str, new: str) -> None:
        targets.advance(root, target, old, new)
