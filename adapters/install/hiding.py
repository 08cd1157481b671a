"""Keeping a settings file that Remit made out of `git status`, since a gate needs a clean worktree."""

from pathlib import Path

from remit.adapters.git import program as git
from remit.adapters.install.files import write
from remit.domain.checkouts import Checkout

_MARK = "# Made by `remit install`"


def hide(checkout: Checkout, file: Path) -> None:
    """Hide a file from git through `info/exclude`, which is this clone's own and is never committed."""
    exclude = _exclude(checkout)
    before = exclude.read_bytes() if exclude.exists() else b""
    # Before the user's own lines, so that a last one with no line break stays as it is.
    write(exclude, _lines(checkout, file) + before)


def reveal(checkout: Checkout, file: Path) -> None:
    """Take back this installation's own lines from `info/exclude`, which all worktrees share."""
    exclude = _exclude(checkout)
    if exclude.exists() and _lines(checkout, file) in (before := exclude.read_bytes()):
        write(exclude, before.replace(_lines(checkout, file), b"", 1))


def is_dirty(checkout: Checkout, file: Path) -> bool:
    return bool(git.lookup(checkout.root, "status", "--porcelain", "--", str(file.relative_to(checkout.root))))


def _exclude(checkout: Checkout) -> Path:
    return Path(checkout.common_dir, "info/exclude")


def _lines(checkout: Checkout, file: Path) -> bytes:
    return f"{_MARK}\n/{file.relative_to(checkout.root)}\n".encode()
