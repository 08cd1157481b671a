"""The `Previews` port: merges and diffs across clones, worked out without writing to any of them."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache

from remit.adapters.git import program as git
from remit.adapters.git.file_diffs import file_diffs, short_texts, summaries, with_patch
from remit.adapters.git.merges import Merger, patch_ids
from remit.adapters.git.places import common_dir_of
from remit.adapters.git.worktree_diffs import worktree_diff
from remit.domain.landing.review import CommitFacts, FileDiff, Merge, WrittenOn

MAX_PATCHES_COMPARED = 200
MAX_COMMITS_READ = 500
_WRITTEN = re.compile(
    r"^(\w+) (\S+)@\{\d+\} (?:(commit|cherry-pick|revert|am)\b|.*\(finish\): \S+ onto (?!\1)).*\0(\d+) (.*)", re.M
)
"""A reflog's entry that wrote its commit. A rebase that ends on its new base wrote none."""
_AUTHORED = re.compile(r"^author .* (\d+) \S+$", re.M)


class GitPreviews:
    """Commits never change, so a page that stays open asks git each question once."""

    def has(self, root: str, clones: Sequence[str], commit: str) -> bool:
        with shared_objects(clones) as env:
            return git.has_commit(root, commit, env)

    def merge(
        self, root: str, clones: Sequence[str], tip: str, commit: str, base: str | None, squashed: Sequence[str] = ()
    ) -> Merge:
        return _merge(root, tuple(clones), tip, commit, base, tuple(squashed))

    def brought_back(self, root: str, clones: Sequence[str], tip: str, commit: str, base: str) -> tuple[str, ...]:
        return _brought_back(root, tuple(clones), tip, commit, base)

    def conflicts(self, root: str, clones: Sequence[str], tip: str, one: str, other: str) -> tuple[str, ...]:
        return _conflicts(root, tuple(clones), tip, one, other)

    def diff(
        self,
        root: str,
        clones: Sequence[str],
        tip: str,
        commit: str,
        base: str | None = None,
        squashed: Sequence[str] = (),
    ) -> list[FileDiff]:
        return list(_diff(root, tuple(clones), tip, commit, base, tuple(squashed)))

    def worktree_diff(
        self, root: str, clones: Sequence[str], base: str, only: Sequence[str] | None = None
    ) -> list[FileDiff]:
        with shared_objects(clones) as env:
            return worktree_diff(root, base, env, only)

    def change_of(self, root: str, clones: Sequence[str], before: str, after: str, path: str) -> FileDiff | None:
        return _change_of(root, tuple(clones), before, after, path) if before != after else None

    def texts(self, root: str, clones: Sequence[str], names: Sequence[str]) -> dict[str, str]:
        return _texts(root, tuple(clones), tuple(names)) if names else {}

    def commits(self, root: str, clones: Sequence[str], commit: str, *excluded: str) -> tuple[CommitFacts, ...]:
        return _commits(root, tuple(clones), commit, excluded)

    def paths_touched(self, root: str, clones: Sequence[str], base: str, *tips: str) -> frozenset[str] | None:
        return _paths_touched(root, tuple(clones), base, tips)

    def changes(self, root: str, clones: Sequence[str], before: str, after: str) -> dict[str, str | None]:
        """By each path in which two commits differ, its mode and object in the second. None if it is deleted."""
        return _changes(root, tuple(clones), before, after)

    def meeting_points(self, root: str, clones: Sequence[str], one: str, other: str) -> list[str]:
        with _readable(root, clones) as env:
            return git.run(root, "merge-base", "--all", one, other, env=env, ok=(0, 1)).stdout.decode().split()

    def patch_ids(self, root: str, clones: Sequence[str], commit: str, *excluded: str) -> frozenset[str]:
        return _patch_ids(root, tuple(clones), commit, excluded)

    def made_on_branches(self, clone: str, but: str | None = None) -> WrittenOn:
        found = WrittenOn({}, {})
        if not os.path.isdir(clone):
            return found
        excluded = [f"--exclude={but}"] if but else []
        listed = git.lookup(clone, "log", "-g", "--format=%H %gD %gs%x00%at %s", *excluded, "--branches", "--") or ""
        for commit, branch, is_original, second, subject in _WRITTEN.findall(listed):
            found.by_commit[commit] = branch
            if is_original:
                found.by_origin.setdefault(_origin(second, subject), set()).add(branch)
        return found

    def commits_saying(self, root: str, text: str, branch: str) -> list[str]:
        from remit.adapters.git.message_search import lines_holding  # Only a landing that was cut short needs it.

        tip = git.resolve(root, f"refs/heads/{branch}")
        return list(lines_holding(root, text, [tip])) if tip else []


@contextmanager
def shared_objects(clones: Sequence[str]) -> Iterator[dict[str, str]]:
    """An environment in which git reads the objects of all these clones, and writes its own to a scratch folder."""
    from tempfile import TemporaryDirectory  # It is slow to import, and a list of candidates writes no object.

    with TemporaryDirectory(prefix="remit-objects-") as scratch:
        stores = (os.path.join(clone, "objects") for clone in dict.fromkeys(clones))
        os.mkdir(os.path.join(scratch, "info"))
        with open(os.path.join(scratch, "info", "alternates"), "wb") as alternates:
            alternates.writelines(os.fsencode(store) + b"\n" for store in stores if os.path.isdir(store))
        yield {"GIT_OBJECT_DIRECTORY": scratch}


def _readable(root: str, clones: Sequence[str]) -> AbstractContextManager[dict[str, str]]:
    """The same for git that only reads, which needs no folder where the only clone is the worktree's own."""
    return nullcontext({}) if set(clones) == {common_dir_of(root)} else shared_objects(clones)


@lru_cache(maxsize=2048)
def _merge(
    root: str, clones: tuple[str, ...], tip: str, commit: str, base: str | None, squashed: tuple[str, ...]
) -> Merge:
    with shared_objects(clones) as env:
        merger = Merger(root, env)
        return merger.candidate(merger.holding(tip, squashed), commit, base)


@lru_cache(maxsize=2048)
def _brought_back(root: str, clones: tuple[str, ...], tip: str, commit: str, base: str) -> tuple[str, ...]:
    with shared_objects(clones) as env:
        return tuple(Merger(root, env).brought_back(tip, commit, base))


@lru_cache(maxsize=2048)
def _conflicts(root: str, clones: tuple[str, ...], tip: str, one: str, other: str) -> tuple[str, ...]:
    """Each is first merged onto the tip, or what the target changed between their bases would count as theirs."""
    with shared_objects(clones) as env:
        merger = Merger(root, env)
        return merger.apply(merger.merge(tip, one).tree, tip, merger.merge(tip, other).tree).conflicts


@lru_cache(maxsize=128)  # More than the candidates of one page.
def _diff(
    root: str, clones: tuple[str, ...], tip: str, commit: str, base: str | None, squashed: tuple[str, ...]
) -> tuple[FileDiff, ...]:
    if base is None and not squashed:  # A commit that builds on the tip differs from it as its merge would.
        with _readable(root, clones) as env:
            if git.run(root, "merge-base", "--is-ancestor", tip, commit, env=env, ok=(0, 1)).returncode == 0:
                return tuple(file_diffs(root, tip, commit, env))
    with shared_objects(clones) as env:
        merge, merger = _merge(root, clones, tip, commit, base, squashed), Merger(root, env)
        tip = merger.holding(tip, squashed)
        if merge.tree:  # Its objects went with that merge's scratch folder, so they are made again.
            tree = (merger.candidate(tip, commit, base) if merge.reverted else merger.merge(tip, commit)).tree
            return tuple(file_diffs(root, tip, tree or merge.tree, env))
        parted = base if merge.reverted and base else git.text(root, "merge-base", tip, commit, env=env)
        return tuple(file_diffs(root, parted, commit, env))


@lru_cache(maxsize=512)
def _change_of(root: str, clones: tuple[str, ...], before: str, after: str, path: str) -> FileDiff | None:
    file = _changed_files(root, clones, before, after).get(path)
    with shared_objects(clones) as env:
        return file and with_patch(root, before, after, file, env)


@lru_cache(maxsize=8)
def _changed_files(root: str, clones: tuple[str, ...], before: str, after: str) -> dict[str, FileDiff]:
    with shared_objects(clones) as env:
        return {file.paths[0]: file for file in summaries(root, (before, after), env)}


@lru_cache(maxsize=8)
def _texts(root: str, clones: tuple[str, ...], names: tuple[str, ...]) -> dict[str, str]:
    with shared_objects(clones) as env:
        return short_texts(root, names, env)


@lru_cache(maxsize=2048)
def _commits(root: str, clones: tuple[str, ...], commit: str, excluded: tuple[str, ...]) -> tuple[CommitFacts, ...]:
    with _readable(root, clones) as env:
        listed = git.run(root, "rev-list", "--header", commit, "--not", *excluded, "--", env=env).stdout
    return tuple(map(_facts, git.fields(listed)))


def _facts(record: str) -> CommitFacts:
    header, _, message = record.partition("\n\n")
    authored, subject = _AUTHORED.search(header), re.split(r"\n\s*\n", message, maxsplit=1)[0]
    origin = _origin(authored[1] if authored else "", subject)
    return CommitFacts(header.partition("\n")[0], signed="\ngpgsig" in header, origin=origin)


def _origin(second: str, subject: str) -> str:
    return " ".join((second, *subject.split()))


@lru_cache(maxsize=64)
def _changes(root: str, clones: tuple[str, ...], before: str, after: str) -> dict[str, str | None]:
    naming = ("-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none")
    with _readable(root, clones) as env:
        fields = git.fields(git.run(root, "diff-tree", *naming, before, after, env=env).stdout)
    entries = (None if kind == "D" else f"{mode} {blob}" for _, mode, _, blob, kind in map(str.split, fields[::2]))
    return dict(zip(fields[1::2], entries, strict=True))


@lru_cache(maxsize=64)
def _paths_touched(root: str, clones: tuple[str, ...], base: str, tips: tuple[str, ...]) -> frozenset[str] | None:
    if tips == (base,):
        return frozenset()
    with _readable(root, clones) as env:
        commits = git.run(root, "rev-list", f"--max-count={MAX_COMMITS_READ}", *tips, f"^{base}", "--", env=env).stdout
        if commits.count(b"\n") == MAX_COMMITS_READ:
            return None
        return frozenset(git.changed_paths(root, "--stdin", "-c", "--ignore-submodules=none", stdin=commits, env=env))


@lru_cache(maxsize=2048)
def _patch_ids(root: str, clones: tuple[str, ...], commit: str, excluded: tuple[str, ...]) -> frozenset[str]:
    listing = ("rev-list", f"--max-count={MAX_PATCHES_COMPARED}", "--no-merges", commit, "--not", *excluded, "--")
    with shared_objects(clones) as env:
        return frozenset(patch_ids(root, git.run(root, *listing, env=env).stdout, env))
