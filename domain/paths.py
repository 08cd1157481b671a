"""Patterns over repository paths: files, folders and globs."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from remit.domain.refusals import Code, Refusal

EVERYTHING = "."
_FILES_IN_A_FOLDER = r"((?:[\w-]+/)+)\*(\.\w+)"
"""Such as `src/app/*.py`."""


def is_glob(pattern: str) -> bool:
    return any(mark in pattern for mark in "*?[")


def matches(pattern: str, path: str) -> bool:
    """Whether `pattern` names `path` or a folder above it.

    A pattern starts at the root, so `x.py` is not `pkg/x.py`. Only a glob with no slash, such as `*.lock`,
    applies at any depth, as it does in git. The literal reading is tried first, since `app/[id]` is a real name.
    """
    name = pattern.rstrip("/")
    if name in (path, EVERYTHING) or path.startswith(f"{name}/"):
        return True
    return is_glob(pattern) and _glob(pattern)(path)


def covering(patterns: Iterable[str], path: str) -> str | None:
    """The first of `patterns` that covers `path`."""
    return next((pattern for pattern in patterns if matches(pattern, path)), None)


def require_from_root(patterns: Iterable[str]) -> None:
    """Refuse a pattern that no changed path could match, since such a fence would silently guard nothing."""
    for pattern in patterns:
        if pattern != EVERYTHING and {"", ".", ".."} & set(pattern.rstrip("/").split("/")):
            message = f"The pattern {pattern!r} is not spelled from the repository's root."
            raise Refusal(Code.INVALID_INPUT, message, "Spell it as git does, such as `src/app`.", pattern=pattern)


def with_folders(path: str) -> list[str]:
    """List a path with the folders above it: `a`, `a/b` and `a/b/c.py`."""
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in range(1, len(parts) + 1)]


def folders_above(path: str) -> list[str]:
    """List the folders that hold a path, the nearest first. The last is the root, which is the empty string."""
    folders = []
    while path:
        folders.append(path := path.rpartition("/")[0])
    return folders


def is_within(path: str, *folders: str) -> bool:
    """Whether a path is one of these folders, or lies inside one."""
    return any(f"{path}/".startswith(f"{folder}/") for folder in folders)


@lru_cache(maxsize=1024)
def _glob(pattern: str) -> Callable[[str], bool]:
    """A hook cannot afford to import the glob library, so the one glob that proposed blocks use is matched here."""
    if simple := re.fullmatch(_FILES_IN_A_FOLDER, pattern):
        folder, suffix = simple.groups()
        return lambda path: path.startswith(folder) and path.removeprefix(folder).partition("/")[0].endswith(suffix)
    from pathspec import GitIgnoreSpec

    line = f"\\{pattern}" if pattern.startswith(("!", "#")) else pattern
    try:
        return GitIgnoreSpec.from_lines([line]).match_file
    except ValueError:  # Not a glob after all: only its literal reading holds.
        return lambda _: False
