"""Patterns over repository paths: files, folders and globs."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from remit.domain.refusals import Code, Refusal

EVERYTHING = "."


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


@lru_cache(maxsize=1024)
def _glob(pattern: str) -> Callable[[str], bool]:
    folder, _, ending = pattern.partition("/*.")
    if ending.isalnum() and all(_is_plain(name) for name in folder.split("/")):  # As proposed blocks have them.
        return lambda path: (
            path.startswith(f"{folder}/") and path[len(folder) + 1 :].split("/")[0].endswith(f".{ending}")
        )
    from pathspec import GitIgnoreSpec  # Most patterns are no globs, and a hook cannot afford the import.

    line = f"\\{pattern}" if pattern.startswith(("!", "#")) else pattern
    try:
        return GitIgnoreSpec.from_lines([line]).match_file
    except ValueError:  # Not a glob after all: only its literal reading holds.
        return lambda _: False


def _is_plain(name: str) -> bool:
    return name.replace("_", "").replace("-", "").isalnum()
