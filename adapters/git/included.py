"""Copying the ignored files that `.worktreeinclude` names into a worktree."""

import os
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path
from tempfile import NamedTemporaryFile

from remit.adapters.git import program as git

LIST = ".worktreeinclude"


def to_include(owners: Path, worktree: Path, target: str, taken: Iterable[str]) -> list[str]:
    """List the owner's files that the target's list names, that both sides ignore, and that the worktree lacks."""
    patterns = git.file_at(str(owners), f"refs/heads/{target}", LIST)
    if not patterns:
        return []
    with NamedTemporaryFile(dir=worktree.parent) as file:
        file.write(patterns)
        file.flush()
        named = git.run(str(owners), "ls-files", "-z", "--others", "--ignored", f"--exclude-from={file.name}").stdout
    # A nested repository, such as an agent's worktree, is listed as a folder.
    folders = tuple(f"{path}/" for path in taken)
    paths = (
        path for path in os.fsdecode(named).split("\0")[:-1] if not (path.endswith("/") or path.startswith(folders))
    )
    return missing_from(worktree, owners, paths)


def missing_from(worktree: Path, owners: Path, paths: Iterable[str]) -> list[str]:
    """Keep the paths of files that only the owner has, and that git ignores in both places."""
    wanted = [path for path in paths if _is_copyable(owners / path) and is_vacant(worktree, path)]
    return ignored(worktree, ignored(owners, wanted))


def is_vacant(worktree: Path, path: str) -> bool:
    """Whether something can be put at `path`. A branch may have a link on the way there, which leads anywhere."""
    above = (worktree / parent for parent in Path(path).parents)
    blocked = any(folder.is_symlink() or folder.is_file() or _is_submodule(folder, worktree) for folder in above)
    return not blocked and not os.path.lexists(worktree / path)


def ignored(checkout: Path, paths: list[str]) -> list[str]:
    if not paths:
        return []
    listed = b"".join(b"./%b\0" % os.fsencode(path) for path in paths)  # So that no name is read as pathspec magic.
    asked = ("check-ignore", "--no-index", "-z", "--stdin")
    found = git.run(str(checkout), *asked, stdin=listed, env={"GIT_LITERAL_PATHSPECS": "0"}, ok=(0, 1)).stdout
    return [path.removeprefix("./") for path in os.fsdecode(found).split("\0")[:-1]]


def copy_files(owners: Path, worktree: Path, paths: Collection[str]) -> None:
    """Copy files. A link to a file becomes a copy, so that no test writes through it to the owner's."""
    for path in paths:
        source, copy = owners / path, worktree / path
        copy.parent.mkdir(parents=True, exist_ok=True)
        target = source.resolve()
        inside = target.relative_to(owners) if source.is_symlink() and target.is_relative_to(owners) else None
        if inside and (target.is_dir() or str(inside) in paths or (worktree / inside).exists()):
            copy.symlink_to(worktree / inside)
        elif target.is_dir():
            copy.symlink_to(target)
        else:
            shutil.copy2(source, copy)  # With today's date, stale build output would pass for fresh.


def _is_copyable(path: Path) -> bool:
    return path.is_file() or (path.is_symlink() and path.is_dir())


def _is_submodule(folder: Path, worktree: Path) -> bool:
    return folder != worktree and (folder / ".git").exists()
