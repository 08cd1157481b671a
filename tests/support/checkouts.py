"""All that a refused landing must leave as it was."""

import os


def snapshot(repo):
    """The bytes and mode of each file and folder in a checkout, with its index, refs and reflogs."""
    found = {}
    for parent, folders, files in os.walk(repo.root):
        if ".git" in parent.split(os.sep):
            folders[:] = [name for name in folders if name not in ("objects", "lfs", "hooks", "worktrees")]
        for name in (*folders, *files):
            path = repo.root / parent / name
            content = path.readlink() if path.is_symlink() else None if path.is_dir() else path.read_bytes()
            found[str(path.relative_to(repo.root))] = (path.lstat().st_mode, content)
    return found
