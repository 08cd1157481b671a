"""A checkout's ignored files, such as local settings and generated code, which a fresh worktree lacks."""

import os
from collections.abc import Iterator
from pathlib import Path

from remit.adapters.git import program as git
from remit.adapters.git.included import copy_files, is_vacant
from remit.domain.paths import with_folders
from remit.domain.secrets.names import is_secret_file

MAX_BYTES = 128 * 1024 * 1024
_LEAST_BYTES = 16 * 1024
"""What a small file counts as, since its copy takes as long."""
_MAX_READ_FOR_SECRETS = 200
_NOT_THE_PROJECTS = ("node_modules", "__pycache__", "vendor/bundle", ".yarn", ".pnp.cjs", ".pnp.loader.mjs")
"""Installed packages come with the worktree's set-up, and a cache may answer for other code."""
_SIGNS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", ".git")
"""A folder that holds one of these is an installation, a cache, or another checkout."""


def lacking_in(worktree: Path, checkout: Path) -> list[str]:
    """List the checkout's ignored files and folders that the worktree lacks. A folder's name ends in a slash."""
    return [path for path in _ignored_in(checkout) if not os.path.lexists(worktree / path)]


def copy_ignored(checkout: Path, worktree: Path) -> list[str]:
    """Copy the ignored files and folders, each whole and smallest first, while `MAX_BYTES` allows.

    Return the copies that may be settings, so that their secrets can be masked.
    """
    room, copied = MAX_BYTES, list[str]()
    for size, files in sorted(_measure(checkout, path) for path in _ignored_in(checkout)):
        if (room := room - size) >= 0:
            copied += [path for path in files if is_vacant(worktree, path)]
    copy_files(checkout, worktree, dict.fromkeys(copied))
    return [path for rank, path in enumerate(copied) if rank < _MAX_READ_FOR_SECRETS or is_secret_file(Path(path).name)]


def _ignored_in(checkout: Path) -> list[str]:
    asked = ("status", "--porcelain", "-z", "--ignored=matching", "-unormal", "--no-renames", "--ignore-submodules")
    entries = os.fsdecode(git.run(str(checkout), *asked, ok=(0, 128)).stdout).split("\0")  # A bare one has none.
    paths = (entry[3:] for entry in entries if entry.startswith("!! "))
    # An environment or a cache that ignores itself is listed by its parts.
    return [path for path in paths if all(_is_the_projects(checkout / each) for each in with_folders(path.rstrip("/")))]


def _is_the_projects(path: Path) -> bool:
    return not (any(map(path.match, _NOT_THE_PROJECTS)) or any(os.path.exists(path / sign) for sign in _SIGNS))


def _measure(checkout: Path, path: str) -> tuple[int, list[str]]:
    """Give the size of a file or folder, and its files. It stops looking once that is too large."""
    size, files = 0, []
    for file in _files(checkout / path):
        files.append(str(file.relative_to(checkout)))
        if (size := size + max(os.path.getsize(file), _LEAST_BYTES)) > MAX_BYTES:
            break
    return size, files


def _files(path: Path) -> Iterator[Path]:
    if not os.access(path, os.R_OK):
        return
    if path.is_dir() and not path.is_symlink():
        for inner in filter(_is_the_projects, path.iterdir()):
            yield from _files(inner)
    elif path.is_file() or path.is_dir():
        yield path
