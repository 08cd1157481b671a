"""A worktree at one moment, read with one git process and without writing to the repository."""

import hashlib
import os
import re
import stat
from collections.abc import Callable
from pathlib import Path

from remit.adapters.git import private_index, program
from remit.adapters.git.sandbox_files import is_sandbox_file
from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.values import Value

# A larger file is known by its size and time, so that an untracked data set does not slow every packet.
MAX_HASHED_BYTES = 16 * 1024 * 1024

_STATUS = ("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "-uall", "--no-renames")
# Git cuts a long warning short, so it need not close its quote.
_UNREADABLE = re.compile(
    rb"^(?:warning: could not open directory '(.*?)(?:': [^']*)?|(?!warning: )(.*): Permission denied)$", re.M
)

Identify = Callable[[bytes, str | None], str | None]
"""Gives the `content_id` of a path in one worktree, in the hash that a head is written in."""


class Status(Value, frozen=True):
    snapshot: Snapshot
    ignored: list[bytes]
    """Files and folders, if they were asked for. A folder ends in a slash."""
    repositories: list[bytes]
    """The folders that git does not look into, since each is another repository."""
    unreadable: list[str]


def read_status(checkout: Checkout, scratch_dir: Path, identify: Identify, *, ignored: bool = False) -> Status:
    """Read the head and all that differs from it. A dirty path may be a symlink or a submodule as well as a file."""
    reflog_length = _size(os.path.join(checkout.git_dir, "logs", "HEAD"))
    flags = ("--ignore-submodules=dirty", f"--ignored={'matching' if ignored else 'no'}")
    printed = private_index.read(checkout, scratch_dir, *_STATUS, *flags)
    records = printed.stdout.split(b"\0")
    head: str | None = None
    dirty: dict[str, str | None] = {}
    committed: dict[str, str | None] = {}
    for record in records:
        if record.startswith(b"# branch.oid ") and not record.endswith(b"(initial)"):
            head = record.rpartition(b" ")[2].decode()
        elif record.startswith(b"1 "):
            _, _, _, head_mode, _, mode, head_blob, _, path = record.split(b" ", 8)
            if not int(head_mode) and is_sandbox_file(checkout.root, path):
                continue
            name = path_name(path)
            dirty[name] = identify(path, head)
            if mode == head_mode or not int(mode) or not int(head_mode):  # A change of mode alone is a change.
                committed[name] = head_blob.decode() if int(head_mode) else None
        elif record.startswith((b"u ", b"? ")) and not record.endswith(b"/"):
            path = record.split(b" ", 10 if record.startswith(b"u") else 1)[-1]
            if record.startswith(b"u") or not is_sandbox_file(checkout.root, path):
                dirty[path_name(path)] = identify(path, head)
    # What was staged and then undone on disk, or only taken out of the index, does not differ from the head.
    differing = {name: blob for name, blob in sorted(dirty.items()) if committed.get(name, "") != blob}
    return Status(
        Snapshot(head, reflog_length, differing),
        ignored=[record[2:] for record in records if record.startswith(b"! ")],
        repositories=[record[2:-1] for record in records if record.startswith(b"? ") and record.endswith(b"/")],
        unreadable=[path_name(folder or file).rstrip("/") for folder, file in _UNREADABLE.findall(printed.stderr)],
    )


def path_name(path: bytes) -> str:
    """A path as Remit stores it: a byte that is not UTF-8 becomes an escape."""
    return path.decode(errors="backslashreplace")


def content_id(root: bytes, path: bytes, head: str | None) -> str | None:
    """The blob id of the bytes on disk, in the hash that `head` is written in. None if no file is there."""
    algorithm = "sha256" if head and len(head) == 64 else "sha1"
    file = os.path.join(root, path)
    try:
        found = os.lstat(file)
    except OSError:
        return None
    if stat.S_ISDIR(found.st_mode):
        return _submodule_head(file)
    content = _content(file, found)
    if content is None:
        return hashlib.new(algorithm, b"unread %d %d" % (found.st_size, found.st_mtime_ns)).hexdigest()
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content)).hexdigest()


def _content(file: bytes, found: os.stat_result) -> bytes | None:
    try:
        if stat.S_ISLNK(found.st_mode):
            return os.readlink(file)
        if stat.S_ISREG(found.st_mode) and found.st_size <= MAX_HASHED_BYTES:
            with open(file, "rb") as opened:
                return opened.read()
    except OSError:
        pass
    return None


def _submodule_head(folder: bytes) -> str | None:
    if not os.path.exists(os.path.join(folder, b".git")):
        return None
    return program.resolve(os.fsdecode(folder), "HEAD")


def _size(file: str) -> int:
    try:
        return os.stat(file).st_size
    except FileNotFoundError:
        return 0
