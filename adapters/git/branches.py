"""The `Branches` port: one look at a clone's branches, their reflogs and their worktrees."""

import os
from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from remit.adapters.git import program as git
from remit.adapters.git.dirty_worktrees import DirtyWorktrees
from remit.adapters.git.merged_work import MergedWorkCache
from remit.adapters.git.places import worktrees_by_branch
from remit.adapters.git.reverts import change_ids, reverts_in
from remit.domain.instants import Instant, from_epoch
from remit.domain.landing.upstream import TargetTips
from remit.domain.missions.branches import CommitRange, DescribedCommit
from remit.domain.missions.reflogs import RefMove
from remit.domain.missions.reverts import Revert
from remit.service.ports.branches import BranchHead
from remit.service.ports.repositories import Places

MAX_COMMITS_READ = 500
_LAST_SECOND = 253_402_300_799
"""Of the year 9999. A commit may claim any time."""


class GitBranches:
    def __init__(self, scratch_dir: Path, places: Places) -> None:
        self._scratch_dir, self._places = scratch_dir, places

    def reader(self, root: str, common_dir: str) -> "GitCloneReader":
        return GitCloneReader(root, common_dir, self._scratch_dir, self._places)


class GitCloneReader:
    def __init__(self, root: str, common_dir: str, scratch_dir: Path, places: Places) -> None:
        self._root, self._common_dir = root, common_dir
        self._moves: dict[str, list[RefMove]] = {}
        kept = scratch_dir / "branches" / sha256(os.fsencode(common_dir)).hexdigest()[:16]
        self._merged = MergedWorkCache(root, common_dir, kept.with_suffix(".merged"))
        self._dirty = DirtyWorktrees(scratch_dir, kept.with_suffix(".dirty"), places)
        self._searched = kept.with_suffix(".searched")

    @cached_property
    def heads(self) -> dict[str, BranchHead]:
        listed = git.run(self._root, "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads").stdout
        pairs = (line.split(" ", 1) for line in listed.decode(errors="backslashreplace").split("\n")[:-1])
        worktrees = worktrees_by_branch(self._root, self._common_dir)
        return {name: BranchHead(commit, worktrees.get(name)) for commit, name in pairs}

    def moves(self, ref: str) -> list[RefMove]:
        if ref not in self._moves:
            self._moves[ref] = self._read_moves(ref)
        return self._moves[ref]

    def head_moves(self) -> list[list[RefMove]]:
        linked = sorted(Path(self._common_dir).glob("worktrees/*"))
        return [self.moves(ref) for ref in ("main-worktree/HEAD", *(f"worktrees/{each.name}/HEAD" for each in linked))]

    @cached_property
    def dropped(self) -> list[DescribedCommit]:
        from remit.adapters.git.dropped_commits import possibly_dropped  # Only a deleted branch needs it.

        commits = git.as_lines(possibly_dropped(self._root, self._common_dir))
        return self._listed(f"--max-count={MAX_COMMITS_READ}", "--stdin", "--not", "--all", "--reflog", stdin=commits)

    def remote_copies(self, branch: str) -> list[str]:
        return git.text(self._root, "for-each-ref", "--format=%(objectname)", f"refs/remotes/*/{branch}").split()

    def span(self, revision: str, before: Sequence[str]) -> CommitRange | None:
        if not (commits := self.commits([revision], before)):
            return None
        own, last = {each.commit for each in commits}, commits[-1].commit
        bases = {parent for each in commits for parent in each.parents} - own
        if len(bases) > 1 or len(commits) == MAX_COMMITS_READ:
            base = git.lookup(self._root, "merge-base", last, *before) if before else None
        else:
            base = next(iter(bases), None)
        is_empty = base is not None and git.lookup(self._root, "diff-tree", "-r", "--quiet", base, last) is not None
        return CommitRange(commits, base, is_empty)

    def holds(self, tip: str, commit: str) -> bool:
        return tip == commit or git.is_ancestor(self._root, commit, tip)

    def commits(self, tips: Sequence[str], before: Sequence[str]) -> list[DescribedCommit]:
        return self._listed("--topo-order", "--reverse", f"--max-count={MAX_COMMITS_READ}", *tips, "--not", *before)

    def committed_since(self, tip: str, since: Instant) -> list[DescribedCommit]:
        listed = self._listed(f"--since={since}", f"--max-count={MAX_COMMITS_READ}", "--reverse", tip)
        return [each for each in listed if each.committed_at > since]

    def message_lines(self, holding: str) -> list[str]:
        from remit.adapters.git.message_search import on_any_branch  # Only a verification needs it.

        return list(on_any_branch(self._root, self._common_dir, holding, self._searched).values())

    def described(self, commits: Sequence[str]) -> list[DescribedCommit]:
        return self._listed("--no-walk=unsorted", *commits) if commits else []

    def paths(self, steps: Sequence[tuple[str | None, str]]) -> dict[str, set[str]]:
        naming = ("--stdin", "--root", "-r", "-z", "--name-only", "--no-renames")
        asked = "".join(f"{new} {old}\n" if old else f"{new}\n" for old, new in steps).encode()
        found: dict[str, set[str]] = {commit: set() for _, commit in steps}
        paths = set[str]()
        for field in git.fields(git.run(self._root, "diff-tree", *naming, stdin=asked).stdout):
            if field in found:
                paths = found[field]
            else:
                paths.add(field)
        return found

    def merged_into(self, tips: TargetTips, commit: str, base: str | None, source: str) -> str | None:
        return self._merged.holder(tips, commit, base, source)

    def is_resembled(self, tips: TargetTips, commit: str, base: str | None, source: str) -> bool:
        return self._merged.is_resembled(tips, commit, base, source)

    def reverts(self, tips: Sequence[str], since: Instant) -> list[Revert]:
        return reverts_in(self._root, tips, since)

    def change_ids(self, steps: Sequence[tuple[str, str]]) -> dict[tuple[str, str], str]:
        return change_ids(self._root, steps)

    def dirty(self, branches: Sequence[str], *, thorough: bool) -> set[str]:
        heads = {name: head for name in branches if (head := self.heads.get(name)) and head.worktree}
        found = self._dirty.among({str(head.worktree): head.commit for head in heads.values()}, thorough=thorough)
        return {name for name, head in heads.items() if head.worktree in found}

    def remember(self) -> None:
        self._merged.save()

    def _listed(self, *wanted: str, stdin: bytes = b"") -> list[DescribedCommit]:
        form = ("--no-commit-header", "--encoding=UTF-8", "--format=%H%x00%P%x00%at%x00%ct%x00%s%x00")
        listed = git.text(self._root, "rev-list", "--ignore-missing", *form, *wanted, "--", stdin=stdin)
        records = (line.split("\0")[:5] for line in listed.split("\0\n") if line)
        return [
            DescribedCommit(commit, tuple(parents.split()), _moment(authored), _moment(committed), subject)
            for commit, parents, authored, committed, subject in records
        ]

    def _read_moves(self, ref: str) -> list[RefMove]:
        from remit.adapters.git.reflogs import entries_from_git, entries_of  # Only a branch that has moved needs them.

        if os.path.isdir(os.path.join(self._common_dir, "reftable")):
            entries = entries_from_git(self._root, ref)
        else:
            is_linked, name = ref.startswith("worktrees/"), ref.removeprefix("main-worktree/")
            file = Path(self._common_dir, f"{ref.removesuffix('/HEAD')}/logs/HEAD" if is_linked else f"logs/{name}")
            entries = entries_of(file) if file.is_file() else []
        return [RefMove(_moment(str(second)), step.old, step.new, step.message) for second, step in entries]


def _moment(seconds: str) -> Instant:
    return from_epoch(min(int(seconds), _LAST_SECOND) if seconds.isdigit() else 0)
