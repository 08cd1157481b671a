"""The cache's files. Each appears whole or not at all, and whatever is read from one is checked."""

import hashlib
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from msgspec import msgpack

from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.limits import MAX_FILES

VERSION = 7
"""Raised whenever the same content would be outlined, read or stored in another way."""

BASE = ".base"
PATCH = ".patch"
POINTER = ".pointer"
HISTORY = ".history"
PART = ".part"

MAX_KEYS_PER_QUERY = 500
MEMO_SIZE = 2 * MAX_FILES
"""Past this many entries, the oldest go."""

T = TypeVar("T")
Row = tuple[str, int, bytes | bytearray]
"""A key of a shelf, its count and its value."""


class Layout:
    """Where things are in the cache. Every name follows from content, so nothing in it can go stale."""

    def __init__(self, cache_dir: Path, checkout: Checkout) -> None:
        versioned = cache_dir / f"v{VERSION}"
        self._common_dir = checkout.common_dir
        self.memo = versioned / "memo.sqlite"
        self.folder = versioned / _digest(os.fsencode(checkout.common_dir))

    def drop_older_versions(self) -> None:
        """Delete what an older Remit cached. Nothing reads it, and it may hold the words of files of secrets."""
        for folder in self.memo.parent.parent.glob("v*"):
            if (version := folder.name[1:].partition(".")[0]).isdecimal() and int(version) < VERSION:
                import shutil  # It loads two compressors, which no hook needs.

                shutil.rmtree(folder, ignore_errors=True)

    def pointer(self, snapshot: Snapshot) -> Path:
        """The file that names this state's shelf."""
        return self.folder / f"{_digest((snapshot.head, snapshot.dirty))}{POINTER}"

    def history(self, snapshot: Snapshot) -> Path:
        """Name the file of a history. A shallow clone's grows as it is deepened, so its edge is part of the name."""
        shallow = Path(self._common_dir, "shallow")
        return self.folder / f"{_digest((snapshot.head, shallow.is_file() and shallow.read_bytes()))}{HISTORY}"


def _digest(value: object) -> str:
    return hashlib.sha256(msgpack.encode(value, order="sorted")).hexdigest()[:24]


class Damaged(Exception):
    """Something in the cache is not as it was written."""


def seal(data: bytes | bytearray) -> bytearray:
    """Add a checksum. `sqlite3` takes a bytearray as it is, where it would look for an adapter for bytes."""
    sealed = bytearray(data)
    sealed += zlib.crc32(data).to_bytes(4)
    return sealed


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
    scratch = file.with_name(f"{os.urandom(8).hex()}{PART}")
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


def _select(database: sqlite3.Connection, query: str, keys: Iterable[str]) -> Iterator[tuple[str, object]]:
    """Run a query that ends with `IN`, over any number of keys."""
    wanted = list(keys)
    for start in range(0, len(wanted), MAX_KEYS_PER_QUERY):
        batch = wanted[start : start + MAX_KEYS_PER_QUERY]
        yield from database.execute(f"{query} ({','.join('?' * len(batch))})", batch)


class Shelf:
    """A table of keys, each with a count and a value. It never changes, so readers need no lock."""

    def __init__(self, file: Path) -> None:
        self._database = sqlite3.connect(f"{file.absolute().as_uri()}?immutable=1&mode=ro", uri=True)

    @staticmethod
    def write(file: Path, rows: Iterable[Row]) -> None:
        with replacing(file) as scratch, closing(sqlite3.connect(scratch)) as database:
            database.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                "CREATE TABLE shelf (key TEXT, count INTEGER, value BLOB)"
            )
            sealed = ((key, count, seal(value)) for key, count, value in rows)
            database.executemany("INSERT INTO shelf VALUES (?, ?, ?)", sealed)
            database.execute("CREATE INDEX keys ON shelf (key, count)")
            database.commit()

    def get(self, key: str) -> memoryview | None:
        row = self._database.execute("SELECT value FROM shelf WHERE key = ?", (key,)).fetchone()
        return unseal(row[0]) if row else None

    def counts(self, keys: Iterable[str]) -> Iterator[tuple[str, int]]:
        for key, count in _select(self._database, "SELECT key, count FROM shelf WHERE key IN", keys):
            if not isinstance(count, int):
                raise Damaged
            yield key, count

    def close(self) -> None:
        self._database.close()


class Memo:
    """What has been read once, by content: files by blob id and commits by commit id. All brains share it."""

    def __init__(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._database = sqlite3.connect(file, timeout=60, isolation_level="IMMEDIATE")
        self._database.executescript(
            "PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS memo (key TEXT UNIQUE, value BLOB)"
        )

    def get(self, keys: Iterable[str], shape: type[T]) -> dict[str, T]:
        decode = msgpack.Decoder(shape).decode
        rows = _select(self._database, "SELECT key, value FROM memo WHERE key IN", keys)
        return {key: decode(unseal(value)) for key, value in rows}

    def held(self, keys: Iterable[str]) -> Iterator[str]:
        """Those of the keys that it has."""
        return (key for key, _ in _select(self._database, "SELECT key, NULL FROM memo WHERE key IN", keys))

    def put(self, entries: Mapping[str, object]) -> None:
        if not entries:
            return
        rows = [(key, seal(msgpack.encode(value))) for key, value in entries.items()]
        with self._database:
            self._database.executemany("INSERT OR IGNORE INTO memo VALUES (?, ?)", rows)

    def trim(self) -> None:
        """Drop the oldest entries. A build does it last, so as not to lose what it has yet to use."""
        with self._database:
            self._database.execute("DELETE FROM memo WHERE rowid <= (SELECT max(rowid) FROM memo) - ?", (MEMO_SIZE,))

    def close(self) -> None:
        self._database.close()
