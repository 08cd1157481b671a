"""Reading a spool line by line, in constant memory."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

from remit.domain.refusals import Code, Refusal
from remit.domain.sweep.events import Bookmark
from remit.service.ports.spools import MAX_LINE_BYTES, Line

SPOOL_NAME = "field-reports.jsonl"
_FINGERPRINT_BYTES = 4096


def lines_of(file: BinaryIO, offset: int = 0, lines: int = 0) -> Iterator[Line]:
    """Read lines from where the file stands, which is after `offset` bytes and `lines` line breaks."""
    while data := file.readline(MAX_LINE_BYTES):
        offset, rest = offset + len(data), data
        while len(rest) == MAX_LINE_BYTES and not rest.endswith(b"\n"):
            offset += len(rest := file.readline(MAX_LINE_BYTES))
        lines += 1
        ended = rest.endswith(b"\n")
        yield Line(lines, data, ended, offset)
        if not ended:  # What is written from now on is the rest of this line, and no line of its own.
            return


class FileSpool:
    def __init__(self, home: Path) -> None:
        self._path = home / SPOOL_NAME

    def after(self, bookmark: Bookmark) -> Iterator[Line]:
        if not self._path.exists():
            return
        if not self._path.is_file():  # A device may never end, and a pipe never begin.
            raise Refusal(Code.INVALID_INPUT, f"The spool {self._path} is not a plain file.", "Remove it.")
        with self._path.open("rb") as file:
            if _fingerprint(file, bookmark.offset) != bookmark.fingerprint:
                bookmark = Bookmark()
            file.seek(bookmark.offset)
            yield from lines_of(file, bookmark.offset, bookmark.lines)

    def bookmark(self, last: Line) -> Bookmark:
        with self._path.open("rb") as file:
            return Bookmark(last.end, last.number - (not last.ended), _fingerprint(file, last.end))


def _fingerprint(file: BinaryIO, offset: int) -> str:
    digest, size = sha256(), min(offset, _FINGERPRINT_BYTES)
    for start in (0, offset - size):
        file.seek(start)
        digest.update(file.read(size))
    return digest.hexdigest()[:32]
