"""Remembering the blob ids of a worktree's files, so that an unchanged file is not read twice."""

import os
import stat
import time
from hashlib import sha256
from pathlib import Path

from remit.adapters.git import scratch_files
from remit.adapters.git.snapshots import content_id

# A file that changed within one tick of its clock can change again and keep its times, so its id is not remembered.
FINE_TICK_NS = 20_000_000
COARSE_TICK_NS = 2_000_000_000
"""For a file system that keeps whole seconds, or every other one."""

_Known = dict[bytes, tuple[bytes, str]]


class ContentIds:
    """The ids of one worktree's files. `save` keeps them for the next process."""

    def __init__(self, root: str, scratch_dir: Path) -> None:
        self._root = os.fsencode(root)
        self._file = scratch_dir / "contents" / sha256(self._root).hexdigest()[:16]
        self._known = scratch_files.read_table(self._file, _Known)
        self._confirmed: set[bytes] = set()
        self._has_news = False

    def of(self, path: bytes, head: str | None) -> str | None:
        """As `content_id`, but a file is read only if it has changed since it was last read."""
        asked_at, found = time.clock_gettime_ns(time.CLOCK_REALTIME), self._stat(path)
        if found is None or not stat.S_ISREG(found.st_mode):
            return content_id(self._root, path, head)
        mark, known = _mark(found), self._known.get(path)
        if known and known[0] == mark and len(known[1]) == len(head or "0" * 40):
            self._confirmed.add(path)
            return known[1]
        content = content_id(self._root, path, head)
        tick = FINE_TICK_NS if found.st_ctime_ns % 10**9 else COARSE_TICK_NS
        if content and found.st_ctime_ns < asked_at - tick:
            self._known[path], self._has_news = (mark, content), True
            self._confirmed.add(path)
        return content

    def save(self) -> None:
        """Keep what is known of the files that are still as they were."""
        if self._has_news:
            true = {path: known for path, known in self._known.items() if self._holds(path, known[0])}
            scratch_files.write_table(self._file, true)
            self._has_news = False

    def _holds(self, path: bytes, mark: bytes) -> bool:
        return path in self._confirmed or ((found := self._stat(path)) is not None and _mark(found) == mark)

    def _stat(self, path: bytes) -> os.stat_result | None:
        try:
            return os.lstat(b"%b/%b" % (self._root, path))
        except OSError:
            return None


def _mark(found: os.stat_result) -> bytes:
    """What any write changes. A program can set a file's time of modification back, but not its time of change."""
    return b"%x %x %x %x" % (found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
