"""The code map: it opens the index of a checkout's present state, building or mending it as needed."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from msgspec import msgpack

from remit.adapters.codemap.cache import BASE, HISTORY, PATCH, POINTER, Damaged, Layout, newest, unseal
from remit.adapters.codemap.stored_tree import StoredTree
from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.ranking.history import Commit, History
from remit.domain.ranking.survey import Query, Survey
from remit.domain.ranking.tree import Tree
from remit.domain.refusals import Code, Refusal
from remit.service.ports.codemap import Ingested, Progress, silently

T = TypeVar("T")

_FAULTS = (Damaged, sqlite3.DatabaseError, UnicodeDecodeError, OSError)


class CodeMap:
    def __init__(self, cache_dir: Path) -> None:
        self._cache_dir = cache_dir

    def survey(self, checkout: Checkout, snapshot: Snapshot, query: Query) -> Survey:
        from remit.domain.ranking.ranker import survey  # A session's start only asks whether the index is warm.

        return self.consult(checkout, snapshot, lambda tree, history: survey(tree, history, query))

    def is_warm(self, checkout: Checkout) -> bool:
        return bool(newest(Layout(self._cache_dir, checkout).folder, BASE))

    def ingest(self, checkout: Checkout, snapshot: Snapshot, progress: Progress = silently) -> Ingested:
        layout = Layout(self._cache_dir, checkout)

        def attempt() -> Ingested:
            shelf, files_read = _build(layout, checkout, snapshot, progress)
            tree, history = _open(layout, snapshot, shelf)
            with closing(tree):
                parsed = sum(map(tree.is_parsed, tree.numbers.values()))
                return Ingested(len(tree.numbers), parsed, files_read, history.depth, tree.fingerprint)

        return self._with_repair(layout, attempt)

    def consult(self, checkout: Checkout, snapshot: Snapshot, question: Callable[[Tree, History], T]) -> T:
        layout = Layout(self._cache_dir, checkout)

        def attempt() -> T:
            try:
                tree, history = _open(layout, snapshot)
            except (FileNotFoundError, sqlite3.OperationalError):
                tree, history = _open(layout, snapshot, _build(layout, checkout, snapshot, silently)[0])
            with closing(tree):
                return question(tree, history)

        return self._with_repair(layout, attempt)

    def commits(self, checkout: Checkout, head: str, count: int) -> list[Commit]:
        from remit.adapters.codemap import commits

        ids = commits.recent_ids(checkout.root, head, count, "--date-order")  # It holds even if a clock was wrong.
        return list(commits.read(checkout.root, ids).values())

    def _with_repair(self, layout: Layout, attempt: Callable[[], T]) -> T:
        """Do the work. After a fault, do without this repository's shelves; after a second, the memo too."""
        for suffixes, shared in (((BASE, PATCH, POINTER, HISTORY), ()), ((BASE, PATCH, POINTER), (layout.memo,))):
            with suppress(*_FAULTS):
                return attempt()
            with suppress(OSError):
                for file in (*(file for suffix in suffixes for file in newest(layout.folder, suffix)), *shared):
                    file.unlink(missing_ok=True)
        try:
            return attempt()
        except _FAULTS as error:
            raise Refusal(
                Code.SYSTEM_ERROR,
                f"The code map's cache cannot be used: {error}",
                "Check that its disk has room and that you may write there. It is safe to delete.",
                cache=str(self._cache_dir),
            ) from error


def _open(layout: Layout, snapshot: Snapshot, shelf: Path | None = None) -> tuple[StoredTree, History]:
    shelf = shelf or layout.folder / str(unseal(layout.pointer(snapshot).read_bytes()), "ascii")
    history = msgpack.decode(unseal(layout.history(snapshot).read_bytes()), type=History)
    return StoredTree(shelf), history


def _build(layout: Layout, checkout: Checkout, snapshot: Snapshot, progress: Progress) -> tuple[Path, int]:
    from remit.adapters.codemap.builder import build  # A warm survey needs none of it.

    return build(layout, checkout, snapshot, progress)
