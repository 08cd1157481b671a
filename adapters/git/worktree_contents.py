"""What would be lost with a worktree's folder. `git worktree remove` looks only for what `git status` shows."""

import os
from collections.abc import Iterator
from pathlib import Path

from remit.adapters.git import program as git
from remit.adapters.git.branch_history import detached_heads_left
from remit.adapters.git.submodules import ask
from remit.adapters.git.tree_changes import GITLINK
from remit.adapters.git.uncommitted import Uncommitted
from remit.domain.missions.committable import is_tools_folder
from remit.domain.tidying.decide import Hindrance, WhyLeft, hindrance, is_never_a_by_product

_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_START", "rebase-apply", "sequencer")


def would_be_missed(folder: str) -> Hindrance | None:
    git_dir = Path(git.git_dir(folder))
    if any((git_dir / name).exists() for name in _UNDER_WAY):
        return hindrance(WhyLeft.GIT_BUSY)
    if own_refs := git.text(folder, "for-each-ref", "--format=%(refname)", "refs/worktree").split():
        return hindrance(WhyLeft.UNMERGED, own_refs)
    if loose := _left_behind(folder):
        return hindrance(WhyLeft.UNMERGED, loose)
    if unpushed := [str(each.relative_to(git_dir)) for each in _modules(git_dir) if _has_own_commits(each)]:
        return hindrance(WhyLeft.SUBMODULE_WORK, unpushed)
    return _in_files(folder)


def _left_behind(folder: str) -> list[str]:
    """Find the commits that were made on a detached head, and that only the worktree's own reflog still names."""
    left = detached_heads_left(folder)
    asked = ("rev-list", "--abbrev-commit", "--ignore-missing", *left, "--not", "--all", "--")
    return git.text(folder, *asked).split() if left else []


def _in_files(folder: str) -> Hindrance | None:
    found = Uncommitted(folder, {})
    listed = git.run(folder, "ls-files", "-z", "-v", "--stage").stdout.split(b"\0")[:-1]
    index = {path: facts.split() for facts, _, path in (os.fsdecode(entry).partition("\t") for entry in listed)}
    if dirty := [*sorted(found.paths - found.ignored), *_hidden_edits(folder, index)]:
        return hindrance(WhyLeft.DIRTY, dirty)
    submodules = [path for path, (_, mode, *_) in index.items() if mode == GITLINK]
    if with_work := [path for path in submodules if _holds_work(Path(folder, path))]:
        return hindrance(WhyLeft.SUBMODULE_WORK, with_work)
    if unseen := list(_unseen(folder, submodules)):
        return hindrance(WhyLeft.SUBMODULE_WORK, unseen)
    if kept := sorted({*found.to_keep, *filter(is_never_a_by_product, found.ignored)}):
        return hindrance(WhyLeft.IGNORED_FILES, kept)
    return None


def _hidden_edits(folder: str, index: dict[str, list[str]]) -> Iterator[str]:
    """Find the edits to files that git was told to assume unchanged, or to skip."""
    for path, (tag, mode, blob, _) in index.items():
        is_hidden = tag != "H" and mode != GITLINK and os.path.lexists(os.path.join(folder, path))
        if is_hidden and git.lookup(folder, "hash-object", "--", path) != blob:
            yield path


def _holds_work(submodule: Path) -> bool:
    if (submodule / ".git").is_file():  # Its commits are among the worktree's modules.
        return _in_files(str(submodule)) is not None
    return submodule.is_dir() and any(submodule.iterdir())


def _modules(git_dir: Path) -> Iterator[Path]:
    """Find the repositories of a worktree's submodules, which go with it, also of those that are not checked out."""
    for parent, folders, files in os.walk(git_dir / "modules"):
        if "HEAD" in files and "objects" in folders:
            folders[:] = [name for name in folders if name == "modules"]
            yield Path(parent)


def _has_own_commits(git_dir: Path) -> bool:
    return ask(str(git_dir), "rev-list", "-1", "--exclude=refs/tags/*", "--all", "--not", "--remotes", "--") != ""


def _unseen(folder: str, submodules: list[str]) -> Iterator[str]:
    """Find other repositories, which may lie among by-products too, and folders that cannot be read."""
    unreadable: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=unreadable.append):
        path = os.path.relpath(parent, folder)
        if path != "." and (path in submodules or ".git" in (*folders, *files)):
            folders.clear()
            if path not in submodules and not _is_installed(Path(parent), path):
                yield f"{path}/"
    yield from (f"{os.path.relpath(error.filename, folder)}/" for error in unreadable)


def _is_installed(repository: Path, path: str) -> bool:
    """Whether a clone was made by a package manager, and has gained nothing since."""
    if not (repository / ".git").is_dir() or not any(map(is_tools_folder, path.split("/"))):
        return False
    return not _has_own_commits(repository / ".git") and git.lookup(str(repository), "status", "--porcelain") == ""
