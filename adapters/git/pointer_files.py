"""Reading the one-line files that lead from a worktree to its git folders, in far less time than git starts."""

import os

_MAX_LINE_BYTES = 8192


def git_dir_at(root: str) -> str | None:
    """The git folder of the worktree whose top is `root`, if it is one."""
    git_dir = os.path.join(root, ".git")
    if os.path.isfile(git_dir):
        git_dir = os.path.join(root, line_of(root, ".git").removeprefix("gitdir: "))
    return os.path.realpath(git_dir) if os.path.lexists(os.path.join(git_dir, "HEAD")) else None


def common_dir_at(git_dir: str) -> str:
    """The folder that a worktree's git folder shares with the rest of its clone."""
    return os.path.realpath(os.path.join(git_dir, line_of(git_dir, "commondir")))


def line_of(folder: str, name: str) -> str:
    return first_line(f"{folder}/{name}").decode(errors="backslashreplace")


def first_line(file: str) -> bytes:
    """A view reads two of these for each worktree, and a buffered file would take most of that time."""
    try:
        descriptor = os.open(file, os.O_RDONLY)
    except FileNotFoundError:
        return b""
    try:
        return os.read(descriptor, _MAX_LINE_BYTES).partition(b"\n")[0].strip()
    finally:
        os.close(descriptor)
