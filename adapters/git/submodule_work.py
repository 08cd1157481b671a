"""Work inside the submodules of a runner's worktree, which are clones that go when the worktree does."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from remit.adapters.git import program as git
from remit.adapters.git.file_versions import GITLINK, entries
from remit.adapters.git.sandbox_files import without_sandbox_files
from remit.adapters.git.submodule_pointers import FETCH, KEPT_REFS
from remit.adapters.git.submodules import ask, declared
from remit.domain.missions.committable import is_tools_folder
from remit.domain.missions.warnings import CandidateWarning, WarningKind, warning


class SubmoduleWork(NamedTuple):
    path: str
    copied: bool
    """It has new commits, and the owner's copy now holds them."""
    stranded: bool
    """It has work that only this worktree holds."""


def copy_to_owner(worktree: str, start: str, checkout: str, git_dir: str) -> Iterator[SubmoduleWork]:
    """Copy the commits made in each submodule since `start` to the owner's, under refs that keep them from `gc`."""
    if not os.path.isfile(f"{worktree}/.gitmodules"):
        return
    began, names = entries(worktree, start), declared(worktree)
    for path, entry in entries(worktree, "HEAD").items():
        folder = f"{worktree}/{path}"
        if entry.mode != GITLINK or not os.path.isdir(folder):
            continue
        if not os.path.exists(f"{folder}/.git"):  # Git does not look into one that was never fetched.
            yield SubmoduleWork(path, copied=False, stranded=bool(os.listdir(folder)))
            continue
        first = began[path].blob.decode() if path in began and began[path].mode == GITLINK else None
        places = (f"{checkout}/{path}/.git", f"{git_dir}/modules/{names.get(path, path)}")
        owners = next(filter(None, (ask(place, "rev-parse", "--absolute-git-dir") for place in places)), None)
        new = [commit for commit in _tips(worktree, start, path) if commit != first and not _is_held(owners, commit)]
        refspecs = (f"{commit}:{KEPT_REFS}/{commit}" for commit in new)
        copied = bool(new and owners and ask(owners, *FETCH, "--", folder, *refspecs) is not None)
        yield SubmoduleWork(path, copied, stranded=bool(new and not copied) or _is_dirty(folder))
        if first and git.lookup(folder, "cat-file", "-e", first) is not None:
            for inner in copy_to_owner(folder, first, f"{checkout}/{path}", owners or places[1]):
                yield inner._replace(path=f"{path}/{inner.path}")


def warnings_of(submodules: Sequence[SubmoduleWork]) -> Iterator[CandidateWarning]:
    if copied := [each.path for each in submodules if each.copied]:
        yield warning(WarningKind.SUBMODULE_COMMIT, copied, f"Your copy has it, under `{KEPT_REFS}/`.")
    if stranded := [each.path for each in submodules if each.stranded]:
        yield warning(WarningKind.SUBMODULE_LEFT_OUT, stranded)


def _tips(worktree: str, start: str, path: str) -> set[str]:
    """The commits of a submodule that the runner's commits name, and those of its head, branches and stash."""
    folder = f"{worktree}/{path}"
    steps = git.text(worktree, "rev-list", "--full-history", f"{start}..HEAD", "--", path).split()
    named = filter(None, (git.resolve(worktree, f"{step}:{path}") for step in steps))
    stashed = (git.lookup(folder, "rev-list", "--walk-reflogs", "refs/stash", "--") or "").split()
    asked = ("rev-list", "--no-walk", "--ignore-missing", "--branches", "HEAD", *named, *stashed, "--")
    return set(git.text(folder, *asked).split())


def _is_held(git_dir: str | None, commit: str) -> bool:
    """Whether a branch, a tag or the head holds the commit. One that only Remit's ref does is still the runner's."""
    held = ("rev-list", "-1", commit, "--not", f"--exclude={KEPT_REFS}/*", "--all", "--")
    return git_dir is not None and ask(git_dir, *held) == ""


def _is_dirty(folder: str) -> bool:
    flags = ("--porcelain", "-z", "-uall", "--no-renames", "--ignored=matching", "--ignore-submodules=dirty")
    records = without_sandbox_files(folder, git.run(folder, "status", *flags).stdout)
    paths = (Path(os.fsdecode(record[3:])) for record in records)
    return not all(any(map(is_tools_folder, path.parts)) for path in paths)
