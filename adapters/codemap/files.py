"""Cache files. Each appears whole or not at all, and whatever is read from one is checked."""

import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

MAX_KEYS_PER_QUERY = 500


class Damaged(Exception):
    """Something in the cache is not as it was written."""


def seal(data: bytes | bytearray) -> bytes:
    return b"".join((data, zlib.crc32(data).to_bytes(4)))


def unseal(sealed: object) -> memoryview:
    if not isinstance(sealed, bytes) or len(sealed) < 4:
        raise Damaged
    data = memoryview(sealed)[:-4]
    if zlib.crc32(data).to_bytes(4) != sealed[-4:]:
        raise Damaged
    return data


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A scratch name that becomes `file` on success."""
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    scratch = file.with_name(f"{os.urandom(8).hex()}.part")
    try:
        yield scratch
        scratch.replace(file)
    finally:
        scratch.unlink(missing_ok=True)


def newest(folder: Path, suffix: str) -> list[Path]:
    """List cache files, newest first. Another process may be removing some."""
    ages = {}
    for file in folder.glob(f"*{suffix}"):
        with suppress(FileNotFoundError):
            ages[file] = file.stat().st_mtime_ns
    return sorted(ages, key=ages.__getitem__, reverse=True)


def keep_newest(folder: Path, suffix: str, count: int) -> None:
    for file in newest(folder, suffix)[count:]:
        file.unlink(missing_ok=True)


def select(database: sqlite3.Connection, query: str, keys: Iterable[str]) -> Iterator[tuple[str, object]]:
    """Run a query that ends with `IN`, over any number of keys."""
    wanted = list(keys)
    for start in range(0, len(wanted), MAX_KEYS_PER_QUERY):
        batch = wanted[start : start + MAX_KEYS_PER_QUERY]
        yield from database.execute(f"{query} ({','.join('?' * len(batch))})", batch)


class Shelf:
    """A table of keys, each with a count and a value. It never changes, so readers need no lock."""

    def __init__(self, file: Path) -> None:
        self.name = file.name
        self._database = sqlite3.connect(f"{file.absolute().as_uri()}?immutable=1&mode=ro", uri=True)

    @staticmethod
    def write(file: Path, rows: Iterable[tuple[str, int, bytes | bytearray]]) -> None:
        with replacing(file) as scratch, closing(sqlite3.connect(scratch)) as database:
            database.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                "CREATE TABLE shelf (key TEXT, count INTEGER, value BLOB)"
            )
            database.executemany("INSERT INTO shelf VALUES (?, ?, ?)", ((*row[:2], seal(row[2])) for row in rows))
            database.execute("CREATE INDEX keys ON shelf (key, count)")
            database.commit()

    def get(self, key: str) -> memoryview | None:
        row = self._database.execute("SELECT value FROM shelf WHERE key = ?", (key,)).fetchone()
        return unseal(row[0]) if row else None

    def counts(self, keys: Iterable[str]) -> Iterator[tuple[str, int]]:
        for key, count in select(self._database, "SELECT key, count FROM shelf WHERE key IN", keys):
            if not isinstance(count, int):
                raise Damaged
            yield key, count

    def close(self) -> None:
        self._database.close()
