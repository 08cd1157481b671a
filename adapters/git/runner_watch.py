"""Seeing what a runner does outside its worktree: to the stash, to the target, and in the primary checkout.

The owner works there too, so a change alone proves nothing. Git's own trace says which commands the runner ran, and a
`git` at the front of its PATH lists the stash around each `git stash`, since no trace says which entry one removes.
"""

import os
import re
import shlex
import shutil
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from remit.adapters.git import hooks, stashes, upstreams
from remit.adapters.git import program as git
from remit.adapters.git.folders import remove_folder
from remit.adapters.git.snapshots import path_name
from remit.adapters.git.uncommitted import FileState, file_state
from remit.adapters.git.workspace import Workspace
from remit.adapters.git.worktrees import checkouts_of
from remit.domain.attempts import stash
from remit.domain.attempts.stash import Stash, StashUse
from remit.domain.missions import pre_commit
from remit.domain.missions.pre_commit import PreCommitHook
from remit.domain.missions.warnings import CandidateWarning, WarningKind, warning
from remit.domain.values import Value

_WRAPPER = """#!/bin/sh
list() {{ GIT_TRACE2=0 {git} --git-dir={common_dir} {listing}; }}
for word; do
  [ "$word" = stash ] || continue
  {{ printf '%s\\n' "$@" >{folder}/$$.words && list >{folder}/$$.before; }} 2>/dev/null
  GIT_TRACE2=0 {git} "$@"
  status=$?
  {{ list >{folder}/$$.after; }} 2>/dev/null
  exit $status
done
exec {git} "$@"
"""
_REMOVES_STASH = re.compile(r"\bstash (pop|clear|branch)\b|\b(update-ref|reflog (delete|expire))\b.*(stash|--all)")
_MOVES_HEAD = frozenset({"commit", "merge", "cherry-pick", "revert", "am", "rebase", "reset", "pull"})
_STASH_NAME = re.compile(r"(\d+)|(?:refs/)?stash@\{(\d+)\}")


class _Before(Value, frozen=True):
    stash: Stash
    branches: dict[str, str]
    head: str | None
    dirty: dict[str, FileState]
    hook: PreCommitHook | None


class _Command(NamedTuple):
    name: str
    line: str
    worktree: str


class RunnerWatch:
    def __init__(self, workspace: Workspace, root: str) -> None:
        self._workspace = workspace
        self._folder = workspace.place / "watch"
        self._root = root

    def start(self, variables: Mapping[str, str]) -> dict[str, str]:
        """Note how things stand, and give the runner's environment."""
        root, programs = self._root, self._folder / "bin"
        programs.mkdir(parents=True)
        real = shutil.which("git", path=variables["PATH"]) or shutil.which("git") or "git"
        common_dir = git.text(root, "rev-parse", "--path-format=absolute", "--git-common-dir")
        places = {"git": real, "common_dir": common_dir, "folder": str(self._folder)}
        quoted = {name: shlex.quote(place) for name, place in places.items()}
        (programs / "git").write_text(_WRAPPER.format(**quoted, listing=shlex.join(stashes.LIST)))
        (programs / "git").chmod(0o700)
        listed = git.text(root, "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
        branches = dict(line.split() for line in listed.splitlines())
        before = _Before(stashes.read(root), branches, self._head(), self._dirty(), hooks.pre_commit(root))
        (self._folder / "new").write_bytes(msgspec.json.encode(before))
        (self._folder / "new").replace(self._folder / "before.json")
        trace = {"GIT_TRACE2": str(self._folder / "trace"), "GIT_TRACE2_BRIEF": "1"}
        return {**variables, **trace, "PATH": f"{programs}{os.pathsep}{variables['PATH']}"}

    def finish(self, target: str | None) -> list[CandidateWarning]:
        """Repair the stash, and say what happened outside the worktree. It is done once."""
        if not (noted := self._folder / "before.json").exists() or not os.path.isdir(self._root):
            return []
        before, root = msgspec.json.decode(noted.read_bytes(), type=_Before), self._root
        workspace, now = self._workspace, stashes.read(root)
        checkouts = {os.path.realpath(each) for each in checkouts_of(root)}
        commands = [each for each in self._commands() if each.worktree in {*checkouts, workspace.root}]
        uses, unseen = self._stash_uses(now), _removed_unseen(commands)
        elsewhere = {_branch_of(each) for each in checkouts - {workspace.root}} if uses else ()
        repair = stash.repair(before.stash, uses, now, workspace.opened.branch, elsewhere, removed_unseen=unseen)
        found = [
            *stashes.carry_out(root, repair, f"refs/remit/stash/{workspace.place.name}", workspace.touched()),
            *(
                self._on_target(target, before.branches.get(target), workspace.own_commits(), commands)
                if target
                else ()
            ),
            *self._in_checkout(before),
            *([pre_commit.changed(before.hook)] if before.hook and before.hook != hooks.pre_commit(root) else ()),
        ]
        remove_folder(self._folder)  # The trace holds whatever stood on a command line.
        return found

    def _on_target(
        self, target: str, old: str | None, own_commits: Collection[str], commands: Collection[_Command]
    ) -> Iterator[CandidateWarning]:
        """Find the runner's commits on the target: made in its worktree, or by its git where the target is open."""
        root, tips = self._root, upstreams.tips(self._root, target)
        arrived = [tip for tip in (tips.local, tips.fetched) if tip and tip != old]
        if not arrived:
            return
        listing = ("rev-list", "--no-commit-header", "--format=%H %s", *arrived, *([f"^{old}"] if old else []), "--")
        subjects = dict(line.partition(" ")[::2] for line in git.text(root, *listing).split("\n") if line)
        holder = git.lookup(root, "for-each-ref", "--format=%(worktreepath)", f"refs/heads/{target}")
        there = [
            each
            for each in commands
            if holder and tips.local != old and each.name in _MOVES_HEAD and each.worktree == os.path.realpath(holder)
        ]
        named = (commit for commit, subject in subjects.items() if any(subject in each.line for each in there))
        if commits := [*dict.fromkeys((*(commit for commit in subjects if commit in own_commits), *named))]:
            flags = ("--stdin", "-r", "-z", "--name-only", "--no-commit-id")
            paths = git.fields(git.run(root, "diff-tree", *flags, stdin="\n".join([*commits, ""]).encode()).stdout)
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

    def _commands(self) -> Iterator[_Command]:
        """The git commands that the runner ran in some worktree. Git names each after its line and its worktree."""
        line = worktree = ""
        if not (trace := self._folder / "trace").exists():
            return
        with trace.open(errors="replace") as events:
            for event in events:
                kind, _, said = event.rstrip("\n").partition(" ")
                if kind == "start":
                    line, worktree = re.sub(r"'\\(['!])'", r"\1", said), ""  # As the shell quotes those two.
                elif kind == "worktree":
                    worktree = said
                elif kind == "cmd_name" and worktree and "stash/" not in said:
                    yield _Command(said.partition(" ")[0], line, worktree)

    def _stash_uses(self, now: Stash) -> list[StashUse]:
        def listed(file: Path) -> Stash:
            return stashes.parse(file.read_text(errors="replace")) if file.exists() else now  # It was killed midway.

        uses = []
        for file in sorted(self._folder.glob("*.before"), key=lambda file: (file.stat().st_mtime_ns, int(file.stem))):
            before, words = listed(file), file.with_suffix(".words").read_text(errors="replace").splitlines()
            words = words[words.index("stash") + 1 :]
            depth = next((int(name[1] or name[2]) for name in map(_STASH_NAME.fullmatch, words) if name), 0)
            applies = words[:1] in (["apply"], ["pop"], ["branch"]) and depth < len(before)
            uses.append(StashUse(before, listed(file.with_suffix(".after")), before[-1 - depth] if applies else None))
        return uses

    def _head(self) -> str | None:
        return git.lookup(self._root, "rev-parse", "-q", "--verify", "HEAD")

    def _dirty(self) -> dict[str, FileState]:
        """The size and time of each uncommitted file of the primary checkout. A bare repository has none."""
        flags = ("--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all")
        paths = (record[3:] for record in git.run(self._root, "status", *flags, ok=(0, 128)).stdout.split(b"\0")[:-1])
        return {path_name(path): file_state(self._root, path) for path in paths if not path.endswith(b"/")}


def _removed_unseen(commands: Collection[_Command]) -> bool:
    """Whether git removed a stash entry past the wrapper. A hook such as lint-staged stores one, and drops it again."""
    lines = [each.line for each in commands if each.name in ("stash", "update-ref", "reflog")]
    drops, stores = (sum(verb in line for line in lines) for verb in (" stash drop", " stash store"))
    return drops > stores or any(map(_REMOVES_STASH.search, lines))


def _branch_of(checkout: str) -> str:
    return git.lookup(checkout, "branch", "--show-current") or stash.DETACHED
