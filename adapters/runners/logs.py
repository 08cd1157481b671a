"""What runners print, kept masked and bounded: a full file becomes `.1`, and the one before it goes."""

import codecs
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from remit.domain.secrets import mask

MAX_FILE_BYTES = 1024 * 1024
MAX_EVENT_BYTES = 8 * 1024 * 1024
_FOLLOW_S = 0.1


class LogWriter:
    """Appends whole lines to a log, masked."""

    def __init__(self, file: Path) -> None:
        self._file = file

    def write(self, data: bytes) -> None:
        """Append to the file, ignoring errors: a log that cannot be written is no reason to stop the work."""
        if data:
            with suppress(OSError):
                with self._file.open("ab") as file:
                    file.write(mask(data.decode(errors="replace")).encode())
                    full = file.tell() > MAX_FILE_BYTES
                if full:
                    self._file.replace(_older(self._file))


class NarratedLog:
    """Takes what a program prints, in any pieces, and logs each whole line as it is retold."""

    def __init__(self, log: LogWriter, tell: Callable[[str], str]) -> None:
        self._log, self._tell, self._line = log, tell, b""

    def write(self, data: bytes) -> None:
        *lines, self._line = (self._line + data).split(b"\n")
        told = "".join(self._tell(f"{line.decode(errors='replace')}\n") for line in lines)
        self._log.write(told.encode(errors="replace"))
        if len(self._line) > MAX_EVENT_BYTES:
            self._log.write(self._line)
            self._line = b""


def read(file: Path, more: Callable[[], bool]) -> Iterator[str]:
    with suppress(FileNotFoundError):
        yield _older(file).read_text("utf-8", "replace")
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    going = True
    while going:
        going = more()
        with suppress(FileNotFoundError), file.open("rb") as opened:
            yield decoder.decode(opened.read())
            while going and _is_at(opened.fileno(), file):
                going = more()
                time.sleep(_FOLLOW_S * going)
                yield decoder.decode(opened.read())
            yield decoder.decode(opened.read())
        time.sleep(_FOLLOW_S * going)


def _is_at(descriptor: int, file: Path) -> bool:
    return file.exists() and os.path.samestat(os.fstat(descriptor), file.stat())


def _older(file: Path) -> Path:
    return file.with_name(f"{file.name}.1")
