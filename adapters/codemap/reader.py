"""Getting the readings of many files: from the memo where it has them, else on all cores."""

import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

from remit.adapters.codemap.contents import Contents
from remit.adapters.codemap.languages.registry import language_of
from remit.adapters.codemap.memo import Memo
from remit.adapters.codemap.readings import UNREAD, Reading, read
from remit.service.ports.codemap import Progress

if TYPE_CHECKING:
    from concurrent.futures import Executor

MIN_BYTES_FOR_WORKERS = 2_000_000
"""Less than this is read before another interpreter has started."""


def memo_key(path: str, blob: str) -> str:
    return f"{blob} {language_of(path) or ''}"


class Reader:
    def __init__(self, memo: Memo, contents: Contents, progress: Progress) -> None:
        self._memo = memo
        self._contents = contents
        self._progress = progress
        self._known: dict[str, Reading] = {}
        self.files_read = 0

    def readings(self, paths: Collection[str]) -> dict[str, Reading]:
        keys = {path: memo_key(path, self._contents.listing[path]) for path in paths}
        self._known |= self._memo.get(set(keys.values()) - self._known.keys(), Reading)
        unread = {key: path for path, key in keys.items() if key not in self._known}
        for batch in self._read(list(unread.values())):
            fresh = {keys[path]: reading for path, reading in batch.items()}
            self._memo.put(fresh)
            self._known |= fresh
        return {path: self._known.get(key, UNREAD) for path, key in keys.items()}

    def _read(self, paths: list[str]) -> Iterator[dict[str, Reading]]:
        workers: Executor | None = None
        with ExitStack() as stack:
            for batch in self._contents.batches(paths):
                names, contents = zip(*batch, strict=True) if batch else ((), ())
                if not workers and sum(map(len, contents)) > MIN_BYTES_FOR_WORKERS and (os.cpu_count() or 1) > 1:
                    workers = stack.enter_context(_workers())
                results = workers.map(read, names, contents, chunksize=16) if workers else map(read, names, contents)
                readings = {}
                for path, reading in zip(names, results, strict=True):
                    readings[path] = reading
                    self.files_read += 1
                    self._progress(self.files_read, len(paths))
                yield readings


def _workers() -> "Executor":
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # Forking is unsafe in a server that has threads.
    return ProcessPoolExecutor(mp_context=get_context("spawn"))
