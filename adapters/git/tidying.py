"""The `Tidier` port."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from remit.adapters.git import merged_commits
from remit.adapters.git import program as git
from remit.adapters.git.branch_history import REPLACED_REFS, reflog
from remit.adapters.git.previews import shared_objects
from remit.adapters.git.sandbox_files import without_sandbox_files
from remit.adapters.git.worktree_list import listed_worktrees
from remit.domain.instants import Instant, from_epoch
from remit.domain.paths import is_within
from remit.domain.tidying.decide import Hindrance, LocalBranch, WhyLeft, Worktree, hindrance

_RETURNS_TO = ("rebase-merge/head-name", "rebase-merge/update-refs", "rebase-apply/head-name", "BISECT_START")
_HEADS = "refs/heads/"


class GitTidier:
    def __init__(self, log_folder: Path) -> None:
        self._log_folder = log_folder

    def branches(self, root: str, worktrees: Sequence[Worktree], only: str | None = None) -> list[LocalBranch]:
        common_dir = Path(git.common_dir(root))
        busy = set(_being_rewritten(common_dir))
        entries = (re.match(r"(?:WIP on|On) ([^:]+):", message) for _, message in reflog(root, "refs/stash"))
        stashed = {found[1] for found in entries if found}
        listed = git.text(root, "for-each-ref", "--format=%(objectname) %(refname) %(symref)", _HEADS + (only or ""))
        found = []
        for commit, ref, leads_to in (f"{line} ".split(" ")[:3] for line in listed.split("\n") if line):
            if not leads_to and only in (None, name := ref.removeprefix(_HEADS)):
                held = tuple(each for each in worktrees if each.branch == name)
                created_at = _created_at(common_dir / "logs" / ref)
                found.append(LocalBranch(name, commit, held, created_at, name in stashed, name in busy))
        return found

    def worktrees(self, root: str) -> list[Worktree]:
        found: list[Worktree] = []
        for each in listed_worktrees(root):
            folder = os.path.realpath(each.folder)
            found.append(Worktree(folder, each.branch, not found or folder == os.path.realpath(root), each.is_locked))
        return found

    def has_own_change(
        self, root: str, clones: Sequence[str], tips: Sequence[str], commit: str, base: str | None, landed: str | None
    ) -> bool:
        with shared_objects(clones) as env:
            return not merged_commits.TargetHistory(root, env, tips, landed).has_all_of(commit, base)

    def built_on(self, root: str, commit: str, tips: Sequence[str]) -> list[str]:
        if not git.text(root, "rev-list", "-1", "--ignore-missing", commit, "--not", *tips, "--"):
            return []
        return git.text(root, "for-each-ref", "--format=%(refname:lstrip=2)", "--contains", commit, _HEADS).split("\n")

    def why_kept(self, folder: str) -> Hindrance | None:
        if not os.path.exists(os.path.join(folder, ".git")):
            return hindrance(WhyLeft.MISSING)
        if programs := sorted(set(_programs_in(folder))):
            return hindrance(WhyLeft.AT_WORK, programs)
        from remit.adapters.git.worktree_contents import would_be_missed  # It loads every package manager.

        return would_be_missed(folder)

    def remove_worktree(self, root: str, folder: str) -> None:
        # git looks once more for uncommitted work, but unless forced it refuses submodules, and a sandbox's files.
        has_submodules = Path(git.git_dir(folder), "modules").is_dir()
        status = git.run(
            folder, "status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=none"
        ).stdout
        forced = has_submodules or (status and not without_sandbox_files(folder, status))
        git.run(root, "worktree", "remove", *(["--force"] if forced else ()), "--", folder)

    def remove_branch(self, root: str, branch: str, commit: str) -> None:
        self.remove_ref(root, _HEADS + branch, commit)
        git.lookup(root, "config", "--local", "--remove-section", f"branch.{branch}")

    def replaced(self, root: str) -> dict[str, tuple[str, str]]:
        listed = git.text(root, "for-each-ref", "--format=%(refname) %(objectname)", REPLACED_REFS).splitlines()
        kept = dict(line.split(" ") for line in listed)
        return {ref: (ref.removeprefix(REPLACED_REFS).rpartition("/")[0], commit) for ref, commit in kept.items()}

    def remove_ref(self, root: str, ref: str, commit: str) -> None:
        git.run(root, "update-ref", "--no-deref", "-d", ref, commit)

    def logs(self) -> list[str]:
        return sorted({file.name.partition(".")[0] for file in self._log_folder.glob("*.log*")})

    def remove_log(self, name: str) -> None:
        for file in self._log_folder.glob(f"{name}.log*"):
            file.unlink(missing_ok=True)


def _being_rewritten(common_dir: Path) -> Iterator[str]:
    for git_dir in (common_dir, *common_dir.glob("worktrees/*")):
        for name in _RETURNS_TO:
            with suppress(OSError):
                yield from (word.removeprefix(_HEADS) for word in (git_dir / name).read_text(errors="replace").split())


def _created_at(reflog: Path) -> Instant | None:
    """Read when a branch was made, unless that entry of its reflog has expired."""
    with suppress(OSError), reflog.open("rb") as entries:
        if created := re.match(rb"0+ .*> (\d+) [+-]\d+\t", entries.readline()):
            return from_epoch(int(created[1]))
    return None


def _programs_in(folder: str) -> Iterator[str]:
    """Name the processes that stand in a folder. An agent with no hooks, or one that is idle, has no presence."""
    import psutil

    for process in psutil.process_iter(["cwd", "name"]):
        if is_within(process.info["cwd"] or "", folder):
            yield f"{process.info['name']} ({process.pid})"
