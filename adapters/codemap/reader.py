"""Getting the readings of many files: from the memo where it has them, else on all cores."""

import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing

from remit.adapters.codemap.cache import Memo
from remit.adapters.codemap.contents import Contents
from remit.adapters.codemap.languages.registry import language_of
from remit.adapters.codemap.readings import UNREAD, Reading, read
from remit.adapters.codemap.workers import Workers
from remit.service.ports.codemap import Progress

BYTES_PER_WORKER = 750_000
"""Less than this is read in the time that another interpreter takes to start."""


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
        workers: Workers | None = None
        before = self.files_read
        with ExitStack() as stack:
            for batch in self._contents.batches(paths):
                wanted = min(os.cpu_count() or 1, sum(len(content) for _, content in batch) // BYTES_PER_WORKER)
                if not workers and wanted > 1:
                    workers = stack.enter_context(closing(Workers(wanted)))
                results = workers.read(batch) if workers else (read(path, content) for path, content in batch)
                readings = {}
                for (path, _), reading in zip(batch, results, strict=True):
                    readings[path] = reading
                    self.files_read += 1
                    self._progress(self.files_read - before, len(paths))
                yield readings
