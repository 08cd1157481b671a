"""Carrying a worktree's uncommitted edits into a throw-away worktree of its head, without storing them in git."""

import os
import shutil
from functools import cache
from pathlib import Path

from remit.adapters.git import program as git
from remit.adapters.git.folders import remove
from remit.adapters.git.sandbox_files import without_sandbox_files


def copy_edits(source: Path, worktree: Path) -> None:
    """Make `worktree` differ from its head as `source` does. Ignored files and installed packages are not edits."""
    status = git.run(str(source), "status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=none")

    @cache
    def is_installation(path: Path) -> bool:
        found = path.name == "node_modules" or os.path.exists(source / path / "pyvenv.cfg")
        return found or (path != path.parent and is_installation(path.parent))

    records = without_sandbox_files(source, status.stdout)
    entries = ((record[:2], Path(os.fsdecode(record[3:]))) for record in records)
    paths = [path for state, path in entries if state != b"??" or not is_installation(path)]
    for path in paths:
        if _is_within(worktree, path):
            remove(worktree / path)
    for path in dict.fromkeys(paths):
        if _is_within(source, path) and _is_within(worktree, path):
            _copy(source / path, worktree / path)


def _is_within(root: Path, path: Path) -> bool:
    """Whether the path leads through no link, as it does where a folder and a link have changed places."""
    return (root / path).parent.resolve() == root.resolve() / path.parent


def _copy(source: Path, copy: Path) -> None:
    if source.is_symlink() or source.is_file():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, copy, follow_symlinks=False)  # Dated now, so that what was built from it is built again.
    elif _is_inner_repository(source):
        listed = git.run(str(source), "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate")
        for name in map(os.fsdecode, filter(None, listed.stdout.split(b"\0"))):
            if _is_within(source, Path(name)):
                _copy(source / name, copy / name)


def _is_inner_repository(folder: Path) -> bool:
    """Whether it is a submodule or a nested clone. A linked worktree holds someone else's work."""
    if not (folder / ".git").exists():
        return False
    folders = git.lookup(str(folder), "rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir")
    return len(set((folders or "").splitlines())) == 1
