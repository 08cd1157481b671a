"""Commits on no branch, made without a worktree, for a gate to be tried on."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from remit.adapters.git import program as git


def identity(name: str) -> dict[str, str]:
    """Give git an author, so that a commit can be made where no user is configured."""
    facts = {"NAME": name, "EMAIL": "runner@remit.invalid"}
    return {f"GIT_{role}_{fact}": value for role in ("AUTHOR", "COMMITTER") for fact, value in facts.items()}


def commit_tree(root: str, tree: str, parents: Sequence[str], author: str, message: str) -> str:
    flags = (part for parent in parents for part in ("-p", parent))
    return git.text(root, "commit-tree", "--no-gpg-sign", *flags, tree, stdin=message.encode(), env=identity(author))


def entries(root: str, commit: str) -> dict[str, tuple[bytes, bytes, bytes]]:
    """The mode, object and raw name of each path."""
    records = (record.partition(b"\t") for record in git.run(root, "ls-tree", "-r", "-z", commit).stdout.split(b"\0"))
    return {
        name.decode(errors="backslashreplace"): (facts.split()[0], facts.split()[2], name)
        for facts, _, name in records
        if name
    }


def with_content(scratch: Path, root: str, base: str, files: Mapping[str, bytes]) -> str:
    """Make a commit in which these files have other content. Links and submodules stay as they are."""
    blobs = {text: git.text(root, "hash-object", "-w", "--stdin", stdin=text).encode() for text in set(files.values())}
    found = ((entry, files[path]) for path, entry in entries(root, base).items() if path in files)
    return _changed(scratch, root, base, [(mode, blobs[text], name) for (mode, _, name), text in found if mode < b"12"])


def with_paths_of(scratch: Path, root: str, base: str, commit: str, paths: Sequence[str]) -> str:
    before, after = entries(root, base), entries(root, commit)
    gone = [(b"0", *before[path][1:]) for path in paths if path not in after]
    return _changed(scratch, root, base, gone + [after[path] for path in paths if path in after])


def _changed(scratch: Path, root: str, base: str, changes: Iterable[tuple[bytes, bytes, bytes]]) -> str:
    with TemporaryDirectory(dir=scratch) as folder:
        index = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
        git.run(root, "-c", "core.splitIndex=false", "read-tree", "--no-sparse-checkout", base, env=index)
        listed = b"".join(b"%b %b\t%b\0" % change for change in changes)
        git.run(root, "-c", "core.splitIndex=false", "update-index", "-z", "--index-info", stdin=listed, env=index)
        return commit_tree(root, git.text(root, "write-tree", env=index), [base], "Remit", "A variant for the gate")
