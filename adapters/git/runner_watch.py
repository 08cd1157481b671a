"""Seeing what a runner does outside its worktree: to the stash, to the target, and in the primary checkout.

The owner works there too, so a change alone proves nothing, and the runner's git commands are traced.
"""

import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

import msgspec

from remit.adapters.git import hooks, stashes, upstreams
from remit.adapters.git import program as git
from remit.adapters.git.folders import remove_folder
from remit.adapters.git.sandbox_files import without_sandbox_files
from remit.adapters.git.snapshots import path_name
from remit.adapters.git.traced_commands import GitCommand, TracedCommands, traced_uses
from remit.adapters.git.uncommitted import FileState, file_state
from remit.adapters.git.workspace import Workspace
from remit.adapters.git.worktree_list import checkouts_of, holder_of
from remit.domain.attempts import stash
from remit.domain.attempts.stash import Stash, StashEvidence
from remit.domain.missions import pre_commit
from remit.domain.missions.pre_commit import PreCommitHook
from remit.domain.missions.warnings import CandidateWarning, WarningKind, warning
from remit.domain.values import Value

_MOVES_HEAD = frozenset({"commit", "merge", "cherry-pick", "revert", "am", "rebase", "reset", "pull"})


class _Before(Value, frozen=True):
    stash: Stash
    branches: dict[str, str]
    head: str | None
    dirty: dict[str, FileState]
    hook: PreCommitHook | None


class RunnerWatch:
    def __init__(self, workspace: Workspace, root: str) -> None:
        self._workspace = workspace
        self._folder = workspace.watch
        self._root = root

    def start(self, variables: Mapping[str, str]) -> dict[str, str]:
        """Note how things stand, and give the runner's environment."""
        root, wrapper = self._root, self._folder / "bin" / "git"
        real = shutil.which("git", path=variables["PATH"]) or shutil.which("git") or "git"
        trace = TracedCommands(notes := self._notes()).start(wrapper, real, str(notes.parent))
        listed = git.text(root, "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
        branches = dict(line.split() for line in listed.splitlines())
        before = _Before(stashes.read(root), branches, self._head(), self._dirty(), hooks.pre_commit(root))
        (self._folder / "new").write_bytes(msgspec.json.encode(before))
        (self._folder / "new").replace(self._folder / "before.json")
        return {**variables, **trace, "PATH": f"{wrapper.parent}{os.pathsep}{variables['PATH']}"}

    def finish(self, target: str | None) -> list[CandidateWarning]:
        """Repair the stash, and say what happened outside the worktree. It is done once."""
        if not (noted := self._folder / "before.json").exists() or not os.path.isdir(self._root):
            return []
        before, root = msgspec.json.decode(noted.read_bytes(), type=_Before), self._root
        workspace, traced = self._workspace, TracedCommands(notes := self._notes())
        checkouts = {os.path.realpath(each) for each in checkouts_of(root)} - {workspace.root}
        commands = [each for each in traced.commands() if each.worktree in {*checkouts, workspace.root}]
        found = [
            *self._repair_stash(before.stash, traced, commands, checkouts, target),
            *(
                self._on_target(target, before.branches.get(target), workspace.own_commits(), commands)
                if target
                else ()
            ),
            *self._in_checkout(before),
            *([pre_commit.changed(before.hook)] if before.hook and before.hook != hooks.pre_commit(root) else ()),
        ]
        remove_folder(self._folder)
        remove_folder(notes)  # The trace holds whatever stood on a command line.
        return found

    def _notes(self) -> Path:
        """Name the trace's folder. It is inside git's own, so a sandbox that may change the stash may write it."""
        common_dir = git.common_dir(self._root)
        return Path(common_dir, f"remit-watch-{self._workspace.place.name}")

    def _repair_stash(
        self,
        start: Stash,
        traced: TracedCommands,
        commands: Collection[GitCommand],
        checkouts: Collection[str],
        target: str | None,
    ) -> list[CandidateWarning]:
        root, workspace, now = self._root, self._workspace, stashes.read(self._root)
        uses, unlisted = tuple(traced.stash_uses(now)), tuple(traced_uses(commands, workspace.root))
        if not uses and not unlisted and set(start) <= set(now):
            return []
        meanwhile = stashes.made_since(root, workspace.note.stat().st_mtime) if unlisted else ()
        own_lines = workspace.changed_lines(target)
        in_work = frozenset(
            each for each in {*start, *meanwhile, *now} if set() < stashes.changed_lines(root, each) <= own_lines
        )
        evidence = StashEvidence(start, now, uses, unlisted, meanwhile, in_work)
        repair = stash.repair(evidence, workspace.branches_visited(), {_branch_of(each) for each in checkouts})
        return stashes.carry_out(root, repair, f"refs/remit/stash/{workspace.place.name}", workspace.touched())

    def _on_target(
        self, target: str, old: str | None, own_commits: Collection[str], commands: Collection[GitCommand]
    ) -> Iterator[CandidateWarning]:
        """Find the runner's commits on the target: made in its worktree, or by its git where the target is open."""
        root, tips = self._root, upstreams.tips(self._root, target)
        arrived = [tip for tip in (tips.local, tips.fetched) if tip and tip != old]
        if not arrived:
            return
        listing = ("rev-list", "--no-commit-header", "--format=%H %s", *arrived, *([f"^{old}"] if old else []), "--")
        subjects = dict(line.partition(" ")[::2] for line in git.text(root, *listing).split("\n") if line)
        holder = holder_of(root, target)
        there = [
            each
            for each in commands
            if holder and tips.local != old and each.name in _MOVES_HEAD and each.worktree == os.path.realpath(holder)
        ]
        named = (commit for commit, subject in subjects.items() if any(subject in each.line for each in there))
        if commits := [*dict.fromkeys((*(commit for commit in subjects if commit in own_commits), *named))]:
            paths = git.changed_paths(root, "--stdin", stdin=git.as_lines(commits))
            shown = ", ".join(commit[:12] for commit in commits[:5])
            yield warning(WarningKind.TARGET_CHANGED, paths, f"{target} or its upstream holds {shown}, with no stamp.")
        elif there:
            said = f"It ran `git {there[-1].name}` in {holder}, and {target} has moved from {(old or 'nothing')[:12]}."
            yield warning(WarningKind.TARGET_CHANGED, text=said)

    def _in_checkout(self, before: _Before) -> Iterator[CandidateWarning]:
        """Find uncommitted changes that came, or went with no commit. Nothing says who writes a file."""
        now = self._dirty()
        undone = before.dirty.keys() - now.keys() if self._head() == before.head else ()
        if changed := [*undone, *(path for path, state in now.items() if before.dirty.get(path, ()) != state)]:
            said = f"If that was not your own work in {self._root}, it may be the runner's. No commit holds it."
            yield warning(WarningKind.CHECKOUT_CHANGED, changed, said)

    def _head(self) -> str | None:
        return git.resolve(self._root, "HEAD")

    def _dirty(self) -> dict[str, FileState]:
        """The size and time of each uncommitted file of the primary checkout. A bare repository has none."""
        flags = ("--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all")
        status = git.run(self._root, "status", *flags, ok=(0, 128)).stdout
        paths = (record[3:] for record in without_sandbox_files(self._root, status))
        return {path_name(path): file_state(self._root, path) for path in paths if not path.endswith(b"/")}


def _branch_of(checkout: str) -> str:
    return git.lookup(checkout, "branch", "--show-current") or stash.DETACHED
