"""Going on with a merge that an interrupted attempt left half resolved, in a worktree that has begun it anew."""

import os
import shutil
from pathlib import Path

from remit.adapters.git import program as git
from remit.adapters.git.workspace import Workspace


def carry_over(old: Workspace, new: Workspace) -> bool:
    """Copy the old worktree's changes to each file that both merge alike. True if it then holds nothing more."""
    was, now = old.uncommitted(), new.uncommitted()
    if was.parents[0] != now.parents[0] or len(was.parents) != len(now.parents):
        return False
    theirs_then, theirs_now = was.parents[-1], now.parents[-1]
    is_whole = not (was.repositories or old.left_behind() or Path(old.root, ".gitmodules").exists())
    resolved = set(git.conflicted_paths(new.root)) - set(git.conflicted_paths(old.root))
    for path in {*was.paths, *resolved}:
        source = was.on_disk(path) if path in was.paths else Path(old.root, path)
        if theirs_then.get(path) != theirs_now.get(path) or (source.is_dir() and not source.is_symlink()):
            is_whole = False
            continue
        (copy := new.root / source.relative_to(old.root)).unlink(missing_ok=True)
        if os.path.lexists(source):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, copy, follow_symlinks=False)
        if path in resolved:
            git.run(new.root, "update-index", "--add", "--remove", "--", path)
    return is_whole
