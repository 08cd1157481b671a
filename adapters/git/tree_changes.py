"""The entries in which two trees differ, and the filters through which they are checked out."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from remit.adapters.git import program as git

GITLINK = "160000"
_LISTING = ("diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none")


class TreeChange(NamedTuple):
    path: str
    """As the file system spells it."""
    old_mode: str
    new_mode: str
    old_id: str | None
    new_id: str | None

    @property
    def name(self) -> str:
        """The path as text that can be stored and shown."""
        return os.fsencode(self.path).decode(errors="backslashreplace")


def tree_changes(root: str, old: str, new: str) -> list[TreeChange]:
    fields, changes = os.fsdecode(git.run(root, *_LISTING, old, new).stdout).split("\0"), []
    for facts, path in zip(fields[::2], fields[1::2], strict=False):
        old_mode, new_mode, *ids, _ = facts.removeprefix(":").split()
        old_id, new_id = (each if each.strip("0") else None for each in ids)
        changes.append(TreeChange(path, old_mode, new_mode, old_id, new_id))
    return changes


@contextmanager
def index_of(root: str, commit: str, scratch_dir: Path) -> Iterator[dict[str, str]]:
    """An environment in which git's index is a scratch one that holds a commit."""
    with TemporaryDirectory(dir=scratch_dir) as folder:
        index = {"GIT_INDEX_FILE": os.path.join(os.path.abspath(folder), "index")}
        git.run(root, "-c", "core.splitIndex=false", "read-tree", "--no-sparse-checkout", commit, env=index)
        yield index


def filtered_changes(root: str, old: str, new: str, index: Mapping[str, str]) -> dict[TreeChange, str]:
    """The files that `new` writes through a filter, each with the filter's name. `index` holds `new`."""
    files = [change for change in tree_changes(root, old, new) if change.new_mode.startswith("100")]
    listed = b"".join(os.fsencode(change.path) + b"\0" for change in files)
    names = git.fields(
        git.run(root, "check-attr", "--cached", "-z", "--stdin", "filter", stdin=listed, env=index).stdout
    )
    return {file: name for file, name in zip(files, names[2::3], strict=True) if name not in ("unspecified", "unset")}
