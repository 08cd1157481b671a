"""Files in the home that may be lost: each is whole or counts as missing, and old ones are pruned."""

import os
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from remit.domain.instants import DAY

UNUSED_LIFETIME_S = 14 * DAY
MAX_FOLDER_BYTES = 256 * 1024 * 1024
K = TypeVar("K")
V = TypeVar("V")


def read(file: Path) -> bytes | None:
    """What was written, or None if the file is missing or damaged. Reading it counts as a use."""
    try:
        content = zlib.decompress(file.read_bytes())
        os.utime(file)
    except (OSError, zlib.error):
        return None
    return content


def write(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f"{file.name}.{os.urandom(4).hex()}")
    draft.write_bytes(zlib.compress(content, 1))
    draft.replace(file)
    prune(file.parent)


def read_table(file: Path, kind: type[dict[K, V]]) -> dict[K, V]:
    """Read what `write_table` wrote. The table is empty if the file is lost, or has another version's form."""
    try:
        return msgspec.msgpack.decode(read(file) or b"", type=kind)
    except msgspec.DecodeError:
        return {}


def write_table(file: Path, table: dict[K, V]) -> None:
    write(file, msgspec.msgpack.encode(table))


def prune(folder: Path) -> None:
    """Drop the files that have long been unused, and the least lately used of those that overfill the folder."""
    files = []
    for file in folder.glob("*"):
        with suppress(FileNotFoundError):
            files.append((file.stat(), file))
    oldest, total = time.clock_gettime(time.CLOCK_REALTIME) - UNUSED_LIFETIME_S, 0
    for found, file in sorted(files, key=lambda pair: -pair[0].st_mtime):
        total += found.st_size
        if found.st_mtime < oldest or total > MAX_FOLDER_BYTES:
            file.unlink(missing_ok=True)
