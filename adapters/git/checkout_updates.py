"""Updating a checkout's files so that it can be undone.

git's own checkout stops half way when a filter fails or the disk is full, and leaves what it has done. So each file
that it will replace is first linked into a journal in the git directory, and git works on a copy of the index. Whether
the branch has moved then decides, here or after a crash, whether the update is completed or undone.
"""

import filecmp
import os
import shutil
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from remit.adapters.git import program as git
from remit.adapters.git.folders import held
from remit.adapters.git.tree_changes import GITLINK, TreeChange, tree_changes
from remit.adapters.process import trees
from remit.domain.values import Value

_FOLDER = "remit-landing"
_LOCK_TEXT = b"Remit is landing. If it is not, start `remit hall`, which puts this checkout in order.\n"
_HASHED_AT_ONCE = 500


class _Plan(Value, frozen=True):
    worktree: bytes
    """From the git directory, so that the two can be moved together."""
    old: str
    new: str
    folders: dict[bytes, int | None]
    """The mode of each folder above a changed path, or None where there was none."""


class Journal:
    """What it takes to undo an update of the worktree that has this git directory."""

    def __init__(self, git_dir: Path) -> None:
        self.git_dir, self.folder = git_dir, git_dir / _FOLDER
        self.index, self.index_lock = self.folder / "index", git_dir / "index.lock"
        self._plan, self._saved = self.folder / "plan.json", self.folder / "files"

    @contextmanager
    def opened(self) -> Iterator[int]:
        """Give a lock for each git that the update starts to inherit, so that nothing is undone while one runs."""
        self.folder.mkdir()
        with trees.if_killed(__name__, [str(self.git_dir)]), held(self.folder) as lock:
            yield lock

    def lock_index(self) -> bool:
        """Keep other gits from the index as they would, with a file by whose text it can be told from theirs."""
        try:
            with self.index_lock.open("xb") as lock:
                lock.write(_LOCK_TEXT)
        except FileExistsError:
            return False
        with suppress(FileNotFoundError):
            shutil.copy2(self.git_dir / "index", self.index)
        return True

    def save(self, worktree: str, old: str, new: str) -> None:
        """Keep the files that the update will replace. From here on, it is undone unless the branch moves."""
        root, folders = Path(worktree), dict[bytes, int | None]()
        self._saved.mkdir()
        for number, change in enumerate(tree_changes(worktree, old, new)):
            if _is_file(root, change.path):
                _link(root / change.path, self._saved / str(number))
            for folder in (Path(change.path), *Path(change.path).parents[:-1]):
                mode = _mode(root / folder)
                folders[os.fsencode(folder)] = stat.S_IMODE(mode) if stat.S_ISDIR(mode) else None
        draft = self._plan.with_suffix(".new")
        place = os.fsencode(os.path.relpath(root.resolve(), self.git_dir))
        with draft.open("wb", buffering=0) as plan:
            plan.write(msgspec.json.encode(_Plan(place, old, new, folders)))
            os.fsync(plan)
        draft.replace(self._plan)

    def settle(self) -> list[str]:
        """Complete or undo the update, if there is one. Give the paths that were left, as someone has edited them."""
        if not self.folder.exists():
            return []
        with suppress(FileNotFoundError), held(self.folder):
            if self.folder.exists():  # Another process may have settled it meanwhile.
                return self._settle()
        return []

    def _settle(self) -> list[str]:
        locked, edited = self._has_index_lock(), []
        if self._plan.exists():
            plan = msgspec.json.decode(self._plan.read_bytes(), type=_Plan)
            worktree = os.path.normpath(self.git_dir / os.fsdecode(plan.worktree))
            if not git.is_ancestor(worktree, plan.new, "HEAD"):
                edited = self._undo(worktree, plan)
            elif locked and self.index.exists():
                self.index.replace(self.git_dir / "index")
            elif self.index.exists():  # Someone has deleted the lock, and may have staged more.
                git.lookup(worktree, "read-tree", "-m", "-i", plan.old, "HEAD")
            self._plan.unlink()
        if locked:
            self.index_lock.unlink()
        shutil.rmtree(self.folder)
        return edited

    def _undo(self, worktree: str, plan: _Plan) -> list[str]:
        root = Path(worktree)
        committed_since = {change.path for change in tree_changes(worktree, plan.old, "HEAD")}
        touched = {
            change: self._saved / str(number)
            for number, change in enumerate(tree_changes(worktree, plan.old, plan.new))
            if change.path not in committed_since and not _same(root, change.path, self._saved / str(number))
        }
        present = [change for change in touched if _is_file(root, change.path)]
        written = _written_by_git(worktree, plan.new, present)
        for change in written:
            (root / change.path).unlink()
        folders = sorted((os.fsdecode(name), mode) for name, mode in plan.folders.items())
        for name, mode in reversed(folders):
            if mode is None:
                with suppress(OSError):
                    (root / name).rmdir()
        for name, mode in folders:
            if mode is not None and not _mode(root / name):
                (root / name).mkdir()
                (root / name).chmod(mode)
        for change, saved in touched.items():
            if _mode(saved) and not _mode(root / change.path):
                _link(saved, root / change.path)
        return [change.name for change in present if change not in written]

    def _has_index_lock(self) -> bool:
        with suppress(FileNotFoundError):
            return self.index_lock.read_bytes() == _LOCK_TEXT
        return False


def _written_by_git(worktree: str, new: str, changes: Sequence[TreeChange]) -> set[TreeChange]:
    """Find the files that hold what the update writes, or the start of it. Any other is somebody's work."""
    root, wanted = Path(worktree), [change for change in changes if change.new_id and change.new_mode != GITLINK]
    plain, found = [change for change in wanted if not (root / change.path).is_symlink()], set()
    for start in range(0, len(plain), _HASHED_AT_ONCE):
        batch = plain[start : start + _HASHED_AT_ONCE]
        hashed = git.run(worktree, "hash-object", "--", *(change.path for change in batch), ok=(0, 128)).stdout.split()
        found |= {change for change, blob in zip(batch, hashed, strict=False) if blob.decode() == change.new_id}
    for change in set(wanted) - found:
        file = root / change.path
        held = os.fsencode(file.readlink()) if file.is_symlink() else file.read_bytes()
        asked = (("blob", f"{new}:{change.path}"), ("--filters", f"{new}:{change.path}"))
        if any(git.run(worktree, "cat-file", *how, ok=(0, 128)).stdout.startswith(held) for how in asked):
            found.add(change)
    return found


def _same(root: Path, path: str, saved: Path) -> bool:
    """Whether a path is as it was when it was saved: absent, or the same file."""
    if not _is_file(root, path) or not _mode(saved):
        return not _is_file(root, path) and not _mode(saved)
    file = root / path
    if os.path.samestat(file.lstat(), saved.lstat()):
        return True
    if _mode(file) != _mode(saved):
        return False
    return file.readlink() == saved.readlink() if file.is_symlink() else filecmp.cmp(file, saved, shallow=False)


def _is_file(root: Path, path: str) -> bool:
    """Whether a file or a link is at this path itself, and not behind a link that has replaced a folder above it."""
    mode = _mode(root / path)
    return bool(mode) and not stat.S_ISDIR(mode) and not any((root / up).is_symlink() for up in Path(path).parents[:-1])


def _mode(path: Path) -> int:
    with suppress(OSError):
        return path.lstat().st_mode
    return 0


def _link(source: Path, to: Path) -> None:
    """A hard link needs no space, and git never writes into a file that exists. Across disks, it takes a copy."""
    try:
        os.link(source, to, follow_symlinks=False)
    except OSError:
        shutil.copy2(source, to, follow_symlinks=False)


if __name__ == "__main__":
    Journal(Path(sys.argv[1])).settle()
