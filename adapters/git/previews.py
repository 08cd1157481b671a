"""The `Previews` port: merges and diffs across clones, worked out without writing to any of them."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from tempfile import TemporaryDirectory

from remit.adapters.git import program as git
from remit.domain.delegation.changes import status_of
from remit.domain.landing.review import FileDiff, Merge

MAX_SQUASHES_TRIED = 20
MAX_FILE_LINES = 1_500
MAX_PATCH_BYTES = 1024 * 1024
_PLAIN_MODES = {"000000", "100644"}
_DIFF = ("diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")


class GitPreviews:
    """Commits never change, so a page that stays open asks git each question once."""

    def merge(self, root: str, clones: Sequence[str], tip: str, commit: str) -> Merge:
        return _merge(root, tuple(clones), tip, commit)

    def conflicts(self, root: str, clones: Sequence[str], one: str, other: str) -> tuple[str, ...]:
        return _conflicts(root, tuple(clones), one, other)

    def diff(self, root: str, clones: Sequence[str], tip: str, commit: str) -> list[FileDiff]:
        return list(_diff(root, tuple(clones), tip, commit))

    def bodies(self, root: str, holding: str, branch: str | None = None) -> dict[str, str]:
        where = (f"refs/heads/{branch}",) if branch else ("--branches", "--remotes")
        search = ("rev-list", "--no-commit-header", "--format=%x00%H%n%b", "--fixed-strings", f"--grep={holding}")
        found = (each.partition("\n") for each in (git.lookup(root, *search, *where, "--") or "").split("\0")[1:])
        return {commit: body for commit, _, body in found}


def merge_tree(root: str, one: str, other: str, env: Mapping[str, str] | None = None) -> Merge:
    flags = ("--write-tree", "--name-only", "--no-messages", "-z")
    done = git.run(root, "merge-tree", *flags, f"{one}^{{commit}}", f"{other}^{{commit}}", env=env, ok=(0, 1))
    if not done.stdout:  # git exits 1 for a missing commit too.
        git.run(root, "cat-file", "-e", f"{one}^{{commit}}", env=env)
        git.run(root, "cat-file", "-e", f"{other}^{{commit}}", env=env)
    tree, *conflicts = git.fields(done.stdout)
    return Merge(None if done.returncode else tree, tuple(filter(None, conflicts)))


@contextmanager
def _shared_objects(clones: Sequence[str]) -> Iterator[dict[str, str]]:
    """An environment in which git reads the objects of all these clones, and writes its own to a scratch folder."""
    with TemporaryDirectory(prefix="remit-objects-") as scratch:
        stores = (os.path.join(clone, "objects") for clone in dict.fromkeys(clones))
        os.mkdir(os.path.join(scratch, "info"))
        with open(os.path.join(scratch, "info", "alternates"), "wb") as alternates:
            alternates.writelines(os.fsencode(store) + b"\n" for store in stores if os.path.isdir(store))
        yield {"GIT_OBJECT_DIRECTORY": scratch}


@lru_cache(maxsize=2048)
def _merge(root: str, clones: tuple[str, ...], tip: str, commit: str) -> Merge:
    with _shared_objects(clones) as env:

        def adds_nothing(merge: Merge, onto: str) -> bool:
            return merge.tree == git.text(root, "rev-parse", f"{onto}^{{tree}}", env=env)

        merge = merge_tree(root, tip, commit, env)
        if not merge.conflicts:
            return Merge(None, arrived=True) if adds_nothing(merge, tip) else merge
        # A squash whose lines were edited since conflicts with its own candidate, so look for it in the past.
        since = git.text(root, "rev-list", "--reverse", tip, f"^{commit}", "--", merge.conflicts[0], env=env).split()
        squashed = any(adds_nothing(merge_tree(root, then, commit, env), then) for then in since[:MAX_SQUASHES_TRIED])
        return Merge(None, arrived=True) if squashed else merge


@lru_cache(maxsize=2048)
def _conflicts(root: str, clones: tuple[str, ...], one: str, other: str) -> tuple[str, ...]:
    with _shared_objects(clones) as env:
        return merge_tree(root, one, other, env).conflicts


@lru_cache(maxsize=64)
def _diff(root: str, clones: tuple[str, ...], tip: str, commit: str) -> tuple[FileDiff, ...]:
    with _shared_objects(clones) as env:
        tree = merge_tree(root, tip, commit, env).tree
        before, after = (tip, tree) if tree else (git.text(root, "merge-base", tip, commit, env=env), commit)
        fields = git.fields(git.run(root, *_DIFF, "-z", "--raw", "--numstat", before, after, env=env).stdout)
        count = len(fields) // 3
        sizes = [[int(size) if size != "-" else None for size in f.split("\t", 2)[:2]] for f in fields[2 * count :]]
        paths = fields[1 : 2 * count : 2]
        long = {path for path, size in zip(paths, sizes, strict=True) if sum(filter(None, size)) > MAX_FILE_LINES}
        patches = iter(_patches(root, before, after, sorted(long), env))
    files = []
    for summary, path, (added, removed) in zip(fields[0 : 2 * count : 2], paths, sizes, strict=True):
        old, new, _, _, letter = summary.removeprefix(":").split()
        # git prints a change of type as a deletion and then an addition.
        parts = [None] if path in long else [next(patches, None) for _ in range(2 if letter == "T" else 1)]
        patch = None if None in parts else "".join(filter(None, parts))
        modes = None if old == new or {old, new} <= _PLAIN_MODES else (old, new)
        files.append(
            FileDiff(path, status_of(existed=letter != "A", exists=letter != "D"), added, removed, patch, modes)
        )
    return tuple(files)


def _patches(root: str, base: str, commit: str, left_out: Sequence[str], env: Mapping[str, str]) -> list[str]:
    """Each file's hunks in order, as far as the limit. Where a path cannot be named to leave it out, none."""
    if len(left_out) > MAX_FILE_LINES or any("\\" in path for path in left_out):
        return []
    excluded = (f":(exclude,literal){path}" for path in left_out)
    command = [*git.PROGRAM, "-C", root, *_DIFF, "-p", base, commit, "--", *excluded]
    environment = git.environment({**env, "GIT_LITERAL_PATHSPECS": "0"})
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout is not None
        output = process.stdout.read(MAX_PATCH_BYTES + 1)
        process.kill()
    sections = re.split(r"^diff --git ", output.decode(errors="replace"), flags=re.M)[1:]
    whole = sections[:-1] if len(output) > MAX_PATCH_BYTES else sections
    return ["".join(section.partition("\n@@")[1:]).removeprefix("\n") for section in whole]
