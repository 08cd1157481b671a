"""Bringing the cache up to one state of a checkout, with as little work as it allows."""

import fcntl
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

from msgspec import msgpack

from remit.adapters.codemap import commits
from remit.adapters.codemap.cache import BASE, HISTORY, PART, PATCH, POINTER, Layout, Memo, newest, replacing, seal
from remit.adapters.codemap.contents import NO_CONTENT, Contents
from remit.adapters.codemap.indexing import changed_paths, fingerprint_of, write_base, write_patch
from remit.adapters.codemap.reader import Reader
from remit.adapters.codemap.stored_tree import StoredTree
from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.ranking.history import MAX_COMMITS, Commit, digest
from remit.service.ports.codemap import Progress

MAX_PATCH_SHARE = 0.1
MIN_PATCH_LIMIT = 20
"""A patch may always hold this many files, and more in a large tree. Past that, a new base is quicker to use."""
KEPT = {BASE: 3, PATCH: 32, HISTORY: 32, POINTER: 256}


def build(layout: Layout, checkout: Checkout, snapshot: Snapshot, progress: Progress) -> tuple[Path, int]:
    """Write whatever is missing. Gives the tree's shelf, and how many files had to be read."""
    layout.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    layout.drop_older_versions()
    with open(layout.folder / "lock", "w") as lock, closing(Memo(layout.memo)) as memo, ThreadPoolExecutor(1) as thread:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Only to save work: agents that start together wait for one reading.
        for unfinished in newest(layout.folder, PART):  # A build that was killed may have left most of a base.
            unfinished.unlink(missing_ok=True)
        history = layout.history(snapshot)
        ids = (
            commits.recent_ids(checkout.root, snapshot.head, MAX_COMMITS)
            if snapshot.head and not history.exists()
            else []
        )
        known = memo.get(ids, Commit)
        fresh = thread.submit(commits.read, checkout.root, [commit for commit in ids if commit not in known])
        contents = Contents(checkout, snapshot)
        reader = Reader(memo, contents, progress)
        reader.memorise(snapshot.dirty.keys() & contents.listing.keys())
        contents.listing |= dict.fromkeys(contents.overtaken, NO_CONTENT)
        shelf = _shelve(layout.folder, contents, reader, memo)
        if not contents.overtaken:  # Or this state, should it come again, would lack those files.
            _write(layout.pointer(snapshot), shelf.name.encode())
        if not history.exists():
            read = fresh.result()
            memo.put({key: commit for key, commit in read.items() if commit.parent})  # A shallow clone may be deepened.
            known |= read
            _write(history, msgpack.encode(digest([known[commit] for commit in ids if commit in known])))
        memo.trim()
        for suffix, count in KEPT.items():
            for file in newest(layout.folder, suffix)[count:]:
                file.unlink(missing_ok=True)
    return shelf, reader.files_read


def _shelve(folder: Path, contents: Contents, reader: Reader, memo: Memo) -> Path:
    name = fingerprint_of(contents.listing)
    base, patch = folder / f"{name}{BASE}", folder / f"{name}{PATCH}"
    for file in (base, patch):
        with suppress(sqlite3.OperationalError), closing(StoredTree(file)):  # It, or its base, may not be there.
            file.touch()
            return file
    if any(_try_patch(patch, file, contents, reader, memo) for file in newest(folder, BASE)):
        return patch
    write_base(base, contents, reader)
    return base


def _try_patch(patch: Path, base: Path, contents: Contents, reader: Reader, memo: Memo) -> bool:
    """Write a patch, if this base is near enough and the memo still has what it was made from."""
    with closing(StoredTree(base)) as tree, suppress(KeyError):
        changed = changed_paths(tree.listing(), contents.listing)
        if len(changed) <= max(MIN_PATCH_LIMIT, MAX_PATCH_SHARE * len(contents.listing)):
            write_patch(patch, tree, changed, contents, reader, memo)
            base.touch()
            return True
    return False


def _write(file: Path, data: bytes) -> None:
    with replacing(file) as scratch:
        scratch.write_bytes(seal(data))
