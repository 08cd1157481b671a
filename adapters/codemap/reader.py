"""Getting the readings of many files, a few at a time: from the memo where it has them, else on several cores."""

import os
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from contextlib import ExitStack, closing

from remit.adapters.codemap.cache import Memo
from remit.adapters.codemap.contents import Contents
from remit.adapters.codemap.languages.registry import language_of
from remit.adapters.codemap.readings import UNREAD, Reading
from remit.adapters.codemap.workers import Workers, read_all
from remit.service.ports.codemap import Progress

BYTES_PER_WORKER = 750_000
"""Less than this is read in the time that another interpreter takes to start."""
MAX_WORKERS = 2
"""Each costs 40 to 70 MB, and a third would take a cold index of 30,000 files past 300 MB."""


def memo_key(path: str, blob: str) -> str:
    return f"{blob} {language_of(path) or ''}"


class Reader:
    def __init__(self, memo: Memo, contents: Contents, progress: Progress) -> None:
        self._memo = memo
        self._contents = contents
        self._progress = progress
        self.files_read = 0

    def memorise(self, paths: Iterable[str]) -> None:
        """Read those of the files that the memo lacks."""
        deque(self._read(self._contents.sizes(self._unknown(paths))), maxlen=0)

    def readings(self, paths: Sequence[str]) -> Generator[tuple[str, Reading], None, None]:
        """Give each path with its reading, in order. Close it if you stop early, since it may have workers."""
        while paths:
            given = yield from self._until_forgotten(paths)
            paths = paths[given:]

    def _until_forgotten(self, paths: Sequence[str]) -> Generator[tuple[str, Reading], None, int]:
        """Give readings, and say how many. It stops at one that another brain's build has pushed out of the memo."""
        unknown = self._unknown(paths)
        sizes = self._contents.sizes(unknown)
        unreadable = {self._key(path) for path in unknown if path not in sizes}
        with closing(self._read(sizes)) as fresh:
            for given, path in enumerate(paths):
                key = self._key(path)
                if path in sizes:
                    if (reading := next(fresh)) is None:
                        unreadable.add(key)
                elif (reading := self._memo.get([key], Reading).get(key)) is None and key not in unreadable:
                    return given
                yield path, reading or UNREAD
        return len(paths)

    def _key(self, path: str) -> str:
        return memo_key(path, self._contents.listing[path])

    def _unknown(self, paths: Iterable[str]) -> list[str]:
        """The first path of each content that the memo lacks."""
        first: dict[str, str] = {}
        for path in paths:
            first.setdefault(self._key(path), path)
        for key in self._memo.held(first):
            del first[key]
        return list(first.values())

    def _read(self, sizes: dict[str, int]) -> Generator[Reading | None, None, None]:
        """Read each file in order, into the memo. One that has changed since the snapshot gives None."""
        count = min(os.cpu_count() or 1, MAX_WORKERS, sum(sizes.values()) // BYTES_PER_WORKER)
        before = self.files_read
        with ExitStack() as stack:
            read = stack.enter_context(closing(Workers(count))).read if count > 1 else read_all
            for batch in read(self._contents.load(sizes)):
                fresh = {self._key(path): reading for path, reading in batch if reading}
                self._memo.put(fresh)
                self.files_read += len(fresh)
                self._progress(self.files_read - before, len(sizes))
                yield from (reading for _, reading in batch)
