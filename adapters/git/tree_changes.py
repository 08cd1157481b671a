"""The entries in which two trees differ, and the filters through which they are checked out."""

import os
from collections.abc import Iterable, Iterator, Mapping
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
    fields, changes = os.fsdecode(git.about_objects(root, *_LISTING, old, new)).split("\0"), []
    for facts, path in zip(fields[::2], fields[1::2], strict=False):
        old_mode, new_mode, *ids, _ = facts.removeprefix(":").split()
        old_id, new_id = (each if each.strip("0") else None for each in ids)
        changes.append(TreeChange(path, old_mode, new_mode, old_id, new_id))
    return changes


def differing_from(root: str, tree: str, index: Mapping[str, str] | None = None) -> set[str]:
    """The paths at which an index, by default the worktree's own, does not hold what a tree does."""
    listing = ("diff-index", "--cached", "-z", "--name-only", "--no-renames", "--ita-invisible-in-index", tree, "--")
    return set(os.fsdecode(git.run(root, *listing, env=index).stdout).split("\0")[:-1])


def stage(root: str, changes: Iterable[TreeChange], index: Mapping[str, str] | None = None) -> None:
    """Put the new side of these changes in an index, by default the worktree's own."""
    entries = (f"{each.new_mode} {each.new_id or each.old_id}\t{each.path}\0" for each in changes)
    updating = (*(("-c", "core.splitIndex=false") if index else ()), "update-index", "--replace", "-z", "--index-info")
    git.run(root, *updating, stdin=os.fsencode("".join(entries)), env=index)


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
