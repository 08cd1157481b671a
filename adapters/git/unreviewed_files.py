"""Finding files in a runner's worktree that only a runner has vouched for."""

import filecmp
from collections.abc import Sequence
from pathlib import Path

from remit.adapters.git import program as git
from remit.adapters.git.worktree_list import listed_worktrees

_RUNNERS = "remit/"


def unreviewed_files(folder: str, patterns: Sequence[str]) -> list[str]:
    """List the files that match and are not the owner's: no checkout of theirs has that text, and no branch had it."""
    files = (file for pattern in patterns for file in Path(folder).glob(pattern))
    # An empty one says nothing, and sandboxes make them.
    paths = [str(file.relative_to(folder)) for file in files if file.is_file() and file.stat().st_size]
    if not paths or not (root := git.lookup(folder, "rev-parse", "--show-toplevel")):
        return []
    owners = _owners_checkouts(folder)
    if any(checkout.resolve() == Path(root).resolve() for checkout in owners):
        return []

    def is_owners(path: str) -> bool:
        if any((each / path).is_file() and filecmp.cmp(each / path, Path(folder, path), False) for each in owners):
            return True
        found = f"--find-object={git.text(folder, 'hash-object', '--', path)}"
        branches = (f"--exclude={_RUNNERS}*", "--branches")
        return bool(git.text(folder, "log", "-1", "-m", "--no-patch", "--format=%H", found, *branches, "--", path))

    return sorted(path for path in paths if not is_owners(path))


def _owners_checkouts(folder: str) -> list[Path]:
    """List the main checkout, and the worktrees that are on a branch which is no runner's."""
    main, *linked = listed_worktrees(folder)
    theirs = (each for each in linked if each.branch and not each.branch.startswith(_RUNNERS))
    return [Path(each.folder) for each in (main, *theirs)]
