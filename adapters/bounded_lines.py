"""Reading a stream of lines that may hold one which never ends."""

import io
from typing import Any

from remit.domain.limits import within

_BUFFER_BYTES = 256 * 1024


def bounded_lines(source: Any, limit: int) -> io.BufferedReader:
    """Wrap an open binary file, so that reading refuses `too_large` once a line passes `limit`."""
    return io.BufferedReader(_Bounded(source, limit), _BUFFER_BYTES)


class _Bounded(io.RawIOBase):
    def __init__(self, source: io.BufferedIOBase, limit: int) -> None:
        self._source, self._limit, self._length = source, limit, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._source.read1(len(buffer))
        first, last = chunk.find(b"\n"), chunk.rfind(b"\n")
        within("line", self._length + (len(chunk) if first < 0 else first), self._limit)
        self._length = self._length + len(chunk) if last < 0 else len(chunk) - last - 1
        buffer[: len(chunk)] = chunk
        return len(chunk)
