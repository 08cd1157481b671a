"""Which worktrees have uncommitted changes. Each takes a git process that looks at every file, so answers are kept."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from remit.adapters.git import scratch_files
from remit.domain.refusals import Refusal
from remit.domain.values import Value
from remit.service.ports.repositories import Places

MAX_READ_AT_ONCE = 40
READ_IN_TURN = 4
"""Of more than `MAX_READ_AT_ONCE`, a look reads these few beside those that are new, or were staged or committed in."""


class _Reading(Value, frozen=True, array_like=True):
    is_dirty: bool
    commit: str
    index: bytes
    """Its path."""
    index_written: int
    read_at: int


class DirtyWorktrees:
    def __init__(self, scratch_dir: Path, file: Path, places: Places) -> None:
        self._scratch_dir, self._file, self._places = scratch_dir, file, places

    def among(self, commits: Mapping[str, str], *, thorough: bool) -> set[str]:
        """Give the dirty ones of these worktrees, each of which is given with its commit."""
        if not commits:
            return set()
        kept = scratch_files.read_table(self._file, dict[bytes, _Reading])
        names = {os.fsencode(folder): folder for folder in commits}
        standing = [name for name in names if name in kept and _stands(kept[name], name, commits[names[name]])]
        longest_unread = sorted(standing, key=lambda name: kept[name].read_at)
        trusted = set() if thorough or len(names) <= MAX_READ_AT_ONCE else set(longest_unread[READ_IN_TURN:])
        due = [name for name in names if name not in trusted]
        readings = self._read_all([names[name] for name in due], commits)
        kept = {name: each for name, each in (kept | dict(zip(due, readings, strict=True))).items() if each}
        with suppress(OSError):
            existing = {name: each for name, each in kept.items() if name in names or os.path.isdir(name)}
            scratch_files.write_table(self._file, existing)
        return {folder for name, folder in names.items() if name in kept and kept[name].is_dirty}

    def _read_all(self, folders: Sequence[str], commits: Mapping[str, str]) -> Iterable[_Reading | None]:
        if len(folders) <= 1:
            return [self._read(folder, commits[folder]) for folder in folders]
        from concurrent.futures import ThreadPoolExecutor  # It takes longer to import than one takes to read.

        with ThreadPoolExecutor() as pool:
            return pool.map(lambda folder: self._read(folder, commits[folder]), folders)

    def _read(self, folder: str, commit: str) -> _Reading | None:
        """Read one worktree. What is left of a deleted one may lie inside another, and is none."""
        from remit.adapters.git.snapshots import read_status  # Many looks have no worktree to read.

        checkout = self._places.locate(folder)
        if checkout is None or checkout.root != os.path.realpath(folder):
            return None
        index = os.fsencode(os.path.join(checkout.git_dir, "index"))
        written = _written(index)
        try:  # It is enough that a file differs, so none is hashed.
            is_dirty = bool(read_status(checkout, self._scratch_dir, lambda path, head: "changed").snapshot.dirty)
        except (Refusal, OSError):  # A broken worktree leaves its branch's commits to decide.
            return None
        return _Reading(is_dirty, commit, index, written, time.time_ns())


def _stands(reading: _Reading, folder: bytes, commit: str) -> bool:
    return (reading.commit, reading.index_written) == (commit, _written(reading.index)) and os.path.isdir(folder)


def _written(file: bytes) -> int:
    try:
        return os.stat(file).st_mtime_ns
    except OSError:
        return 0
