"""The files of commits: their entries, their text, and how git stores them."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from remit.adapters.git import program as git
from remit.adapters.git.snapshots import path_name
from remit.domain.missions import committable
from remit.domain.missions.committable import HUGE_FILE_BYTES, ChangedFile, Storage
from remit.domain.missions.warnings import CandidateWarning

GITLINK = b"160000"
MAX_READ_BYTES = 128 * 1024 * 1024
"""Of one branch's files, this much is searched for secrets and conflict markers, the smallest first."""
_ENCRYPTED = (b"\0GITCRYPT", b"U2FsdGVk")
"""How git-crypt's and transcrypt's blobs begin."""


class Entry(NamedTuple):
    mode: bytes
    blob: bytes
    raw_name: bytes


def entries(root: str, commit: str) -> dict[str, Entry]:
    records = (record.partition(b"\t") for record in git.run(root, "ls-tree", "-r", "-z", commit).stdout.split(b"\0"))
    return {path_name(name): Entry(facts.split()[0], facts.split()[2], name) for facts, _, name in records if name}


def text_of(content: bytes) -> str:
    """A file as text, or nothing if git would take it for binary."""
    return "" if b"\0" in content[:8000] else content.decode(errors="replace")


def changed_lines(root: str, command: str, *commits: str) -> set[bytes]:
    """The lines that `diff-tree` or `diff-index` adds and removes, with their signs and their files' headings."""
    patch = git.run(root, command, "-p", "-U0", "--no-renames", *commits, "--", ok=(0, 128)).stdout
    return {line for line in patch.splitlines() if line.startswith((b"+", b"-"))}


def sizes(root: str, blobs: Iterable[bytes]) -> dict[bytes, int]:
    """The size of each blob that this clone has."""
    if not (asked := b"".join(blob + b"\n" for blob in set(blobs))):
        return {}
    lines = git.run(root, "cat-file", "--batch-check", stdin=asked, ok=(0, 128)).stdout.splitlines()
    return {words[0]: int(words[2]) for words in map(bytes.split, lines) if words[1] == b"blob"}


def contents(root: str, blob_sizes: dict[bytes, int]) -> dict[bytes, bytes]:
    """Read the blobs that are not huge, in one process."""
    wanted, room = [], MAX_READ_BYTES
    for blob in sorted(blob_sizes, key=blob_sizes.__getitem__):
        if blob_sizes[blob] <= min(room, HUGE_FILE_BYTES):
            wanted.append(blob)
            room -= blob_sizes[blob]
    if not wanted:
        return {}
    output, found, start = git.run(root, "cat-file", "--batch=", stdin=b"\n".join(wanted)).stdout, {}, 1
    for blob in wanted:  # Each stands between two newlines.
        found[blob] = output[start : start + blob_sizes[blob]]
        start += blob_sizes[blob] + 2
    return found


def storage_of(root: str, paths: Collection[bytes]) -> dict[bytes, Storage]:
    """Find the paths that a filter would store another way. One that is named but not set up stores them plain."""
    said = git.run(root, "check-attr", "-z", "--stdin", "filter", stdin=b"".join(path + b"\0" for path in paths))
    words = said.stdout.split(b"\0")
    filters = dict(zip(words[0:-1:3], map(bytes.decode, words[2::3]), strict=True))
    kinds = {
        name: Storage.LFS if name == "lfs" else Storage.ENCRYPTED
        for name in set(filters.values())
        if (name == "lfs" or "crypt" in name) and git.lookup(root, "config", f"filter.{name}.clean")
    }
    return {path: kinds[name] for path, name in filters.items() if name in kinds}


def committed_warnings(root: str, base: str, commit: str) -> list[CandidateWarning]:
    """Look at every version of every file that the commits after `base` bring."""
    before, after = entries(root, base), entries(root, commit)
    versions = {path: {entry.blob} for path, entry in after.items() if before.get(path) != entry}
    commits = git.run(root, "rev-list", "--no-merges", f"{base}..{commit}", "--").stdout
    flags = ("--stdin", "-r", "-z", "--no-commit-id", "--no-renames", "--diff-filter=AMT")
    raw = git.run(root, "diff-tree", *flags, stdin=commits).stdout.split(b"\0")
    for summary, name in zip(raw[0:-1:2], raw[1::2], strict=True):
        versions.setdefault(path_name(name), set()).add(summary.split()[3])
    old = {path: before[path].blob for path in versions if path in before}
    size = sizes(root, [*old.values(), *(blob for blobs in versions.values() for blob in blobs)])
    content = contents(root, size)

    def file(path: str) -> ChangedFile:
        encrypted = all(content.get(blob, b"").startswith(_ENCRYPTED) for blob in versions[path])
        largest = max(size.get(blob, 0) for blob in versions[path])
        return ChangedFile(path, largest, storage=Storage.ENCRYPTED if encrypted else Storage.PLAIN)

    def added(path: str, blobs: Iterable[bytes]) -> str:
        earlier = [text_of(content.get(old.get(path, b""), b""))]
        return "\n".join(committable.added_lines(text_of(content.get(blob, b"")), earlier) for blob in blobs)

    return committable.committed_warnings(
        [file(path) for path in versions],
        before,
        lambda path: added(path, versions[path]),
        lambda path: added(path, [after[path].blob] if path in after else []),
    )
