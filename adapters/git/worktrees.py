"""Worktrees that Remit makes outside the user's checkout."""

import fcntl
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from remit.adapters.git import program as git
from remit.adapters.git import submodules
from remit.adapters.git.folders import held, remove_folder
from remit.adapters.git.spares import give_back
from remit.adapters.git.tree_changes import GITLINK
from remit.adapters.git.worktree_list import checkouts_of
from remit.adapters.process import trees

TREE = "tree"


def add_worktree(root: str, path: Path, *how: str) -> None:
    """Add a whole worktree, even of a sparse checkout, with the submodules that this machine has."""
    common_dir = Path(git.common_dir(root))
    with held(common_dir):  # git fails on another worktree's half-written note.
        git.run(root, "-c", "core.sparseCheckout=false", "worktree", "add", "--quiet", "--no-checkout", str(path), *how)
    _share_keys(common_dir, path)
    git.run(str(path), "read-tree", "--reset", "-u", "--no-recurse-submodules", "--no-sparse-checkout", "HEAD")
    if (path / ".gitmodules").is_file():
        with held(common_dir):
            others = checkouts_of(root)
        _add_submodules(path, common_dir, others)


def discard(place: Path) -> None:
    """Delete a worktree's place, and git's note of it.

    `worktree prune` would also forget the user's own on an unplugged disk.
    """
    path = place / TREE
    give_back(place)
    with suppress(OSError):
        note = path / (path / ".git").read_text("utf-8").removeprefix("gitdir:").strip()
        if (note / (note / "gitdir").read_text("utf-8").strip()).resolve() == (path / ".git").resolve():
            with held(note.parent.parent):
                shutil.rmtree(note)
    remove_folder(place)


@contextmanager
def throwaway(folder: Path, root: str, commit: str) -> Iterator[Path]:
    """A worktree of `commit`, in a folder of its own. It is locked while in use, so a leftover can be told."""
    discard_leftovers(folder)
    with held(folder):
        place = Path(tempfile.mkdtemp(dir=folder)).resolve()
        lock = os.open(place, os.O_RDONLY)
        fcntl.flock(lock, fcntl.LOCK_EX)
    with trees.if_killed(__name__, [str(place)]):
        try:
            add_worktree(root, place / TREE, "--detach", commit)
            yield place / TREE
        finally:
            discard(place)
            os.close(lock)


def discard_leftovers(folder: Path) -> None:
    """Remove the throw-away worktrees that nobody holds, as after a reboot."""
    with held(folder):
        for place in folder.iterdir():
            with suppress(OSError), held(place, wait=False):
                discard(place)


def _share_keys(git_dir: Path, worktree: Path) -> None:
    """Unlock git-crypt where the owner has: it looks for its keys in each worktree's own git directory."""
    if (keys := git_dir / "git-crypt").is_dir():
        shutil.copytree(keys, Path(git.git_dir(str(worktree)), keys.name))


def _add_submodules(worktree: Path, git_dir: Path, checkouts: Sequence[str]) -> None:
    """Check out each submodule, borrowing the objects of a copy on this machine. One never fetched stays empty."""
    if not (worktree / ".gitmodules").is_file():
        return
    names = submodules.declared(str(worktree))
    for entry in git.fields(git.run(str(worktree), "ls-files", "-z", "--stage").stdout):
        facts, _, path = entry.partition("\t")
        mode, commit, _ = facts.split()
        if mode != GITLINK:
            continue
        copies = [f"{checkout}/{path}" for checkout in checkouts]
        kept = git_dir / "modules" / names.get(path, path)
        sources = (*(f"{copy}/.git" for copy in copies), str(kept))
        if source := next((source for source in sources if submodules.has_commit(source, commit)), None):
            git.run(str(worktree), "-c", "protocol.file.allow=always", "clone", "-q", "-s", "-n", "--", source, path)
            git.run(str(worktree / path), "checkout", "--quiet", "--detach", commit)
            _add_submodules(worktree / path, kept, copies)


if __name__ == "__main__":
    time.sleep(trees.GRACE_S / 2)  # What ran there is being ended meanwhile.
    discard(Path(sys.argv[1]))
