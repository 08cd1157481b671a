"""Somewhere to put what a build needs later and should not hold in memory."""

import os
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import TypeVar

from msgspec import msgpack

IN_MEMORY_BYTES = 1_000_000
_LENGTH_BYTES = 4

T = TypeVar("T")


class SpillFile:
    """Values in a file that has no name, so that a crash leaves nothing behind.

    The file is beside the cache, because the system's temporary folder may itself be memory.
    """

    def __init__(self, folder: Path) -> None:
        self._file = SpooledTemporaryFile(IN_MEMORY_BYTES, dir=str(folder))  # noqa: SIM115

    def put(self, value: object) -> int:
        """Store a value, and give its address."""
        data = msgpack.encode(value)
        address = self._file.seek(0, os.SEEK_END)
        self._file.write(len(data).to_bytes(_LENGTH_BYTES) + data)
        return address

    def get(self, address: int, shape: type[T]) -> T:
        self._file.seek(address)
        return msgpack.decode(self._file.read(int.from_bytes(self._file.read(_LENGTH_BYTES))), type=shape)

    def close(self) -> None:
        self._file.close()
