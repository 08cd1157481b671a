"""The log as JSON Lines."""

import codecs
import io
from collections.abc import Iterable, Iterator
from typing import Protocol, runtime_checkable

import msgspec

from remit.domain import topics
from remit.domain.chain import Entry, broken, checked
from remit.domain.events import Event
from remit.domain.limits import MAX_EXPORTED_BYTES, MAX_SKIPPED_LINES, within
from remit.domain.log.events import LogCreated, require_known_format
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value, require


class Line(Value, frozen=True, gc=False, omit_defaults=True):
    position: int
    stream: str
    version: int
    topic: str
    payload: str
    hash: str
    digest: str | None = None


@runtime_checkable
class FilePath(Protocol):
    """The same as `os.PathLike`, which the domain may not import."""

    def __fspath__(self) -> str: ...


_LINE = msgspec.json.Decoder(Line)


def to_line(entry: Entry) -> bytes:
    payload = entry.payload.decode(errors="replace")
    line = Line(entry.position, entry.stream, entry.version, entry.topic, payload, entry.hash, entry.digest)
    return msgspec.json.encode(line)


def from_lines(lines: Iterable[str] | Iterable[bytes]) -> Iterator[Entry]:
    position = last_read = 0
    for number, raw in enumerate(_bounded(lines), 1):
        if not (data := raw.removeprefix(codecs.BOM_UTF8).strip()):
            within("run of blank lines", number - last_read, MAX_SKIPPED_LINES, "lines")
            continue
        position, last_read = position + 1, number
        try:
            line = _LINE.decode(data)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            cause = "export it again without --json" if data.startswith(b'{"events":') else error
            raise broken(position, f"line {number} is not an exported event in UTF-8 ({cause})", line=number) from None
        yield Entry(line.position, line.stream, line.version, line.topic, line.payload.encode(), line.hash, line.digest)
    if not position:
        raise broken(1, "the file is empty, as an export that failed leaves it")


def understood(entry: Entry) -> Event:
    """The event in `entry`, unless a newer Remit wrote it."""
    event = topics.decode(entry.position, entry.topic, entry.payload)
    if isinstance(event, LogCreated):
        require_known_format(event.format)
    return event


def read_export(source: str | FilePath | Iterable[str] | Iterable[bytes]) -> Iterator[Event]:
    """The events of an export, given its path or an open file. Each is verified against the chain as it is read."""
    require(source, str, FilePath, Iterable)
    return map(understood, checked(_from_file(source) if isinstance(source, str | FilePath) else from_lines(source)))


def _from_file(path: str | FilePath) -> Iterator[Entry]:
    with open(path, "rb") as file:
        yield from from_lines(file)


def _bounded(source: Iterable[str] | Iterable[bytes]) -> Iterator[bytes]:
    """Give each line as bytes. A file is read only a little past the limit, since its line may never end."""
    lines: Iterable[str | bytes] = source
    if isinstance(source, io.IOBase):
        lines = iter(lambda: source.readline(MAX_EXPORTED_BYTES + 1) or None, None)
    try:
        for line in lines:
            require(line, str, bytes)
            within("line", len(line), MAX_EXPORTED_BYTES)
            yield line.encode(errors="replace") if isinstance(line, str) else line
    except UnicodeDecodeError as error:
        message = f"The file cannot be read as text in {error.encoding}."
        raise Refusal(Code.INVALID_INPUT, message, "Give the path of an export, which is in UTF-8.") from None
