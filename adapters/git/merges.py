"""Merging a candidate onto a tip, and telling whether the tip holds its work, or held it until a revert."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from remit.adapters.git import program as git
from remit.adapters.git.commits import scratch_commit
from remit.domain.landing.review import Merge
from remit.domain.missions import edited_squash

MAX_COMMITS_TRIED = 20
"""How many commits of the target are searched for a squash of the work, and how many for its revert."""
MAX_PATHS_FOLLOWED = 200
MAX_COPIES_SOUGHT = 100
_REVERTS = ("--regexp-ignore-case", "--grep=revert")


class MergedTree(NamedTuple):
    tree: str
    """Where the two conflict, its files hold the markers."""
    clean: bool
    conflicts: tuple[str, ...]


@dataclass(frozen=True)
class Merger:
    root: str
    env: Mapping[str, str] | None = None

    def candidate(self, tip: str, commit: str, base: str | None) -> Merge:
        """Merge the work that lies between `base` and `commit` onto `tip`.

        To git, work that was merged and then reverted is still merged. It is applied again, from its own base.
        """
        merged, met = self.merge(tip, commit), self._text("merge-base", tip, commit)
        arrived = self._changes_nothing(merged, tip)
        if base is None or (base != met and not git.has_commit(self.root, base, self.env)):
            return _merge_of(merged, arrived=arrived)
        if arrived and met != base and self._commits(base, f"^{tip}", most=1):
            # Work that only takes back some of a squashed base changes nothing, unless it is merged from there.
            return self.candidate(self.holding(tip, [base]), commit, base)
        if (
            met != base
            and self._commits(met, f"^{base}", most=1)
            and self._was_reverted(tip, met, base, met, self._paths(base, met))
        ):
            merged = self.apply(tip, base, commit)
            return _merge_of(merged, arrived=self._changes_nothing(merged, tip), reverted=True)
        if arrived or met == tip:
            return _merge_of(merged, arrived=arrived)
        # A squash or rebase whose lines were edited since conflicts with its own candidate, so look in the past.
        paths, resembled = self._paths(met, commit), False
        since = (tip, f"^{commit}", "--", *paths)
        if not merged.clean or self._commits(*_REVERTS, *since, most=1):
            past = self._commits("--reverse", *since)[:MAX_COMMITS_TRIED]
            copy = next((then for then in past if self._has_all(then, met, commit)), None)
            if copy is None and not merged.clean:
                copy, resembled = self._edited_squash(past, met, commit, paths)
            if copy:
                reverted = self._was_reverted(tip, copy, met, commit, paths)
                return _merge_of(merged, arrived=not (reverted or merged.clean), reverted=reverted)
        return replace(_merge_of(merged), resembled=resembled)

    def brought_back(self, tip: str, commit: str, base: str) -> list[str]:
        """List the paths in which a merge would make again a change that the target copied and then took back.

        git knows nothing of a squash or a pick, so a copy is found by its patch id.
        """
        if not (paths := self._paths(base, commit)):
            return []
        if not (theirs := self._commits("--no-merges", tip, f"^{commit}", "--", *paths, most=MAX_COPIES_SOUGHT)):
            return []
        copies, found = self._patch_ids(theirs), set[str]()
        own = self._commits("--no-merges", commit, f"^{base}", f"^{tip}", most=MAX_COPIES_SOUGHT)
        for steps in ([f"{each} {base}" for each in own], own):
            for copy in filter(None, map(copies.get, self._patch_ids(steps))):
                if (again := self.apply(tip, f"{copy}^", copy)).clean:
                    found.update(self._paths(tip, again.tree))
        return sorted(found.intersection(self._paths(tip, self.merge(tip, commit).tree))) if found else []

    def holding(self, tip: str, squashed: Sequence[str]) -> str:
        """Give a commit like `tip` that descends from the commits that were squashed into it.

        Work that is stacked on them then merges from there. Otherwise it would conflict with their copies.
        """
        return scratch_commit(self.root, f"{tip}^{{tree}}", (tip, *squashed), self.env) if squashed else tip

    def merge(self, one: str, other: str) -> MergedTree:
        flags = ("--write-tree", "--name-only", "--no-messages", "-z")
        ends = (f"{one}^{{commit}}", f"{other}^{{commit}}")
        done = git.run(self.root, "merge-tree", *flags, *ends, env=self.env, ok=(0, 1))
        if not done.stdout:  # git exits 1 for a missing commit too.
            self._text("rev-parse", *ends)
        tree, *conflicts = git.fields(done.stdout)
        return MergedTree(tree, done.returncode == 0, tuple(filter(None, conflicts)))

    def apply(self, onto: str, before: str, after: str) -> MergedTree:
        """Make in `onto` the change from `before` to `after`. git before 2.40 cannot be told a merge's base."""
        return self.merge(
            *(scratch_commit(self.root, f"{side}^{{tree}}", [before], self.env) for side in (onto, after))
        )

    def _has_all(self, then: str, base: str, commit: str) -> bool:
        """Whether a commit of the target has the work. A merge alone misses what the work takes back of its base."""
        is_merged = self._changes_nothing(self.merge(then, commit), then)
        return is_merged and self._changes_nothing(self.apply(then, base, commit), then)

    def _edited_squash(
        self, past: Sequence[str], base: str, commit: str, paths: Sequence[str]
    ) -> tuple[str | None, bool]:
        """Find the commit that includes the work. Failing that, say whether one that came after it resembles it."""
        work = self._changed_lines(base, commit)
        changes = {then: self._changed_lines(then, "--", *paths) for then in past}
        if copy := next((then for then in past if edited_squash.includes(changes[then], work)), None):
            return copy, False
        done_at, subject = self._dated(commit, "%s")
        dated = ((changes[then], *self._dated(then, "%B")) for then in past)
        later = ((change, message) for change, at, message in dated if at >= done_at)
        return None, any(edited_squash.resembles(*each, work, subject) for each in later)

    def _changed_lines(self, *change: str) -> dict[str, list[str]]:
        """A file with no lines, such as a binary one, is described by its header."""
        patch = self._text("diff-tree", "-p", "-U0", "--full-index", "--no-renames", "--no-commit-id", *change)
        found = {}
        for file in f"\n{patch}".split("\ndiff --git ")[1:]:
            header, _, hunks = file.partition("\n@@")
            name, *facts = header.split("\n")
            lines = [line.rstrip() for line in hunks.split("\n") if line.startswith(("+", "-"))]
            found[name] = [each for each in facts if not lines or each.startswith(("new ", "deleted "))] + lines
        return found

    def _dated(self, commit: str, field: str) -> tuple[int, str]:
        listed = self._text("rev-list", "-1", "--no-commit-header", f"--format=%ct {field}", commit, "--")
        second, _, value = listed.partition(" ")
        return int(second), value

    def _was_reverted(self, tip: str, arrival: str, base: str, commit: str, paths: Sequence[str]) -> bool:
        """Whether work that reached the target with `arrival` was taken out again, and not only edited further.

        Trying a commit takes a merge, so only likely ones are tried: the newest that touches its files, those that
        speak of a revert, and the first that puts a file back as it was.
        """
        since = ("--ancestry-path", "--topo-order", tip, f"^{arrival}", "--", *paths)
        if not paths or not (later := self._commits(*since)):
            return False
        named = self._commits(*_REVERTS, *since, most=MAX_COMMITS_TRIED)

        def undoes(then: str) -> bool:
            if then in named and self._reverted_by(then) & {arrival, *self._commits(commit, f"^{base}")}:
                return True
            return self._changes_nothing(self.apply(then, commit, base), then)

        likely = {later[0], *named, *self._having(later, base, paths[0])[-1:]}
        if (undone := next((then for then in later if then in likely and undoes(then)), None)) is None:
            return False
        after = later[: later.index(undone)]
        restoring = {*named, *after[:1], *self._having(after, commit, paths[0])[-1:]}.intersection(after)
        return not any(self._changes_nothing(self.apply(then, base, commit), then) for then in restoring)

    def _patch_ids(self, changes: Sequence[str]) -> dict[str, str]:
        return dict(_commits_by_patch_id(self.root, git.as_lines(changes), self.env))

    def _having(self, commits: Sequence[str], model: str, path: str) -> list[str]:
        """Those of the commits in which a path is just as it is in `model`, or is absent as there."""
        asked = "".join(f"{commit}:{path}\0" for commit in (model, *commits)).encode()
        found = git.text(self.root, "cat-file", "-z", "--batch-check=%(objectname) found", stdin=asked, env=self.env)
        wanted, *blobs = re.findall(r"(?:^(\w+) found| missing)$", found, re.M)
        return [commit for commit, blob in zip(commits, blobs, strict=False) if blob == wanted]

    def _reverted_by(self, commit: str) -> set[str]:
        message = self._text("rev-list", "-1", "--format=%B", commit, "--")
        return set(re.findall(r"^This reverts commit ([0-9a-f]{40,64})", message, re.M))

    def _changes_nothing(self, merged: MergedTree, onto: str) -> bool:
        return merged.clean and merged.tree == self._tree_of(onto)

    def _tree_of(self, commit: str) -> str:
        return self._text("rev-parse", f"{commit}^{{tree}}") if self.env else git.tree_of(self.root, commit)

    def _paths(self, before: str, after: str) -> Sequence[str]:
        return git.changed_paths(self.root, before, after, env=self.env)[:MAX_PATHS_FOLLOWED]

    def _commits(self, *search: str, most: int = -1) -> list[str]:
        return self._text("rev-list", f"--max-count={most}", *search).split()

    def _text(self, *arguments: str) -> str:
        return git.text(self.root, *arguments, env=self.env)


def _merge_of(merged: MergedTree, *, arrived: bool = False, reverted: bool = False) -> Merge:
    if arrived:
        return Merge(None, arrived=True)
    return Merge(merged.tree if merged.clean else None, merged.conflicts, reverted=reverted)


def patch_ids(root: str, commits: bytes, env: Mapping[str, str]) -> list[str]:
    """Hash the change of the commit on each line, which a rebase or a cherry-pick keeps. An empty one has no hash.

    The change is from its parent, or from a second commit on its line.
    """
    return [patch_id for patch_id, _ in _commits_by_patch_id(root, commits, env)]


def _commits_by_patch_id(root: str, commits: bytes, env: Mapping[str, str] | None) -> list[tuple[str, str]]:
    diffs = git.run(root, "diff-tree", "--stdin", "-p", "-U0", "--full-index", "--no-renames", stdin=commits, env=env)
    words = git.text(root, "patch-id", "--stable", stdin=diffs.stdout).split()
    return list(zip(words[::2], words[1::2], strict=True))
