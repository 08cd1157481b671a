"""What has been read once, by content: files by blob id and commits by commit id. All brains share it."""

import sqlite3
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from msgspec import msgpack

from remit.adapters.codemap.files import seal, select, unseal
from remit.domain.limits import MAX_FILES

MAX_ENTRIES = 2 * MAX_FILES
"""Past this, the oldest go."""

T = TypeVar("T")


class Memo:
    def __init__(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._database = sqlite3.connect(file, timeout=60, isolation_level="IMMEDIATE")
        self._database.executescript(
            "PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS memo (key TEXT UNIQUE, value BLOB)"
        )

    def get(self, keys: Iterable[str], shape: type[T]) -> dict[str, T]:
        decode = msgpack.Decoder(shape).decode
        rows = select(self._database, "SELECT key, value FROM memo WHERE key IN", keys)
        return {key: decode(unseal(value)) for key, value in rows}

    def put(self, entries: Mapping[str, object]) -> None:
        if not entries:
            return
        rows = [(key, seal(msgpack.encode(value))) for key, value in entries.items()]
        with self._database:
            self._database.executemany("INSERT OR IGNORE INTO memo VALUES (?, ?)", rows)
            self._database.execute("DELETE FROM memo WHERE rowid <= (SELECT max(rowid) FROM memo) - ?", (MAX_ENTRIES,))

    def close(self) -> None:
        self._database.close()
