"""Reading the transcripts that agent programs keep, a passage at a time. They are never written."""

import os
import re
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from glob import escape, glob
from hashlib import sha256
from typing import BinaryIO

from remit.domain.instants import Instant, instant
from remit.domain.usage.decide import UsagePassage
from remit.domain.usage.events import Cursor, ProgramTotal
from remit.domain.usage.lines import ModelResponse, once_each, usage_in
from remit.service.ports.usage import ChildTranscript

MAX_RESPONSES = 500
"""Lines about responses in one passage. Each passage is one event, and holds the write lock once."""
MAX_LINE_BYTES = 32 * 1024 * 1024
"""A longer line is a tool's result, and is passed over in pieces."""
MAX_ROLLOUTS = 500
"""Codex keeps sub-agents' rollouts among all others. So many of the newest are looked into."""
_DIGESTED_BYTES = 1024
_HEAD_BYTES = 2048


class HostTranscripts:
    def read(self, program: str, file: str, cursor: Cursor, before: Instant | None = None) -> UsagePassage:
        with suppress(OSError, ValueError), _opened(os.path.expanduser(file)) as source:
            is_same = _cursor_at(source, cursor.offset) == cursor
            return _passage(program, source, cursor.offset if is_same else 0, before)
        return UsagePassage(cursor)

    def children(self, program: str, file: str, session: str) -> list[ChildTranscript]:
        with suppress(OSError, ValueError):
            return _FINDERS[program](os.path.expanduser(file), session)
        return []

    def codex_thread(self, thread_id: str, variables: Mapping[str, str] | None) -> list[ModelResponse]:
        given = variables or os.environ
        home = given.get("CODEX_HOME") or os.path.join(given.get("HOME") or os.path.expanduser("~"), ".codex")
        days = sorted(glob(f"{escape(home)}/sessions/*/*/*"), reverse=True)
        found = (file for day in days for file in glob(f"{escape(day)}/rollout-*-{escape(thread_id)}.jsonl"))
        if not re.fullmatch(r"[\w-]+", thread_id) or (own := next(found, None)) is None:
            return []
        files = [own, *(child.file for child in self.children("codex", own, thread_id))]
        return once_each(response for file in files for response in self._every_response("codex", file))

    def _every_response(self, program: str, file: str) -> Iterator[ModelResponse]:
        passage = UsagePassage(Cursor(), has_more=True)
        while passage.has_more:
            passage = self.read(program, file, passage.cursor)
            yield from passage.responses


@contextmanager
def _opened(file: str) -> Iterator[BinaryIO]:
    """Open a regular file. A pipe or a device would never end."""
    with open(file, "rb", opener=lambda path, flags: os.open(path, flags | os.O_NONBLOCK)) as source:
        if not stat.S_ISREG(os.fstat(source.fileno()).st_mode):
            raise OSError(f"{file} is no regular file")
        yield source


def _cursor_at(source: BinaryIO, offset: int) -> Cursor:
    start = max(0, offset - _DIGESTED_BYTES)
    return Cursor(offset, sha256(os.pread(source.fileno(), offset - start, start)).hexdigest()[:16])


def _passage(program: str, source: BinaryIO, offset: int, before: Instant | None) -> UsagePassage:
    """Read on from `offset`. A last line with no end counts if it is whole JSON, and is read again next time."""
    responses: list[ModelResponse] = []
    total: ProgramTotal | None = None
    source.seek(offset)
    while line := source.readline(MAX_LINE_BYTES):
        found = usage_in(program, line)
        if isinstance(found, ModelResponse):
            is_late = before is not None and (found.at or "") >= before
            if total or is_late or len(responses) == MAX_RESPONSES:
                return UsagePassage(_cursor_at(source, offset), responses, total, found.at, has_more=not is_late)
            responses.append(found)
        elif found:
            total = found
        if not line.endswith(b"\n") and len(line) < MAX_LINE_BYTES:
            break
        offset += len(line)
    return UsagePassage(_cursor_at(source, offset), responses, total)


def _claudes_children(file: str, session: str) -> list[ChildTranscript]:
    files = sorted(glob(f"{escape(file.removesuffix('.jsonl'))}/subagents/**/agent-*.jsonl", recursive=True))
    return [ChildTranscript(each, _stem(each).removeprefix("agent-")) for each in files]


def _codexs_children(file: str, session: str) -> list[ChildTranscript]:
    """Look into the later rollouts, in `sessions/YEAR/MONTH/DAY`. A sub-agent's first line names its session."""
    day = os.path.dirname(file)
    dated = re.fullmatch(r"(.*)/\d{4}/\d\d/\d\d", day)
    days = [each for each in glob(f"{escape(dated[1])}/*/*/*") if each >= day] if dated else [day]
    later = sorted(each for folder in days for each in glob(f"{escape(folder)}/rollout-*.jsonl") if each != file)
    heads = ((each, _first_fields(each)) for each in later[-MAX_ROLLOUTS:])
    return [
        ChildTranscript(each, head["id"])
        for each, head in heads
        if head.get("id", session) != session and session in (head.get("session_id"), head.get("parent_thread_id"))
    ]


def _geminis_children(file: str, session: str) -> list[ChildTranscript]:
    folder = os.path.join(os.path.dirname(file), os.path.basename(session))
    found = [ChildTranscript(each, _stem(each), _start_of(each)) for each in glob(f"{escape(folder)}/*.jsonl")]
    return sorted((each for each in found if each.file != file), key=lambda each: each.started_at or "")


def _start_of(file: str) -> Instant | None:
    with suppress(ValueError, OverflowError):
        return instant(datetime.fromisoformat(_first_fields(file).get("startTime", "")))
    return None


def _first_fields(file: str) -> dict[str, str]:
    """The plain text fields that a file begins with. Its first line can hold a whole system prompt after them."""
    with suppress(OSError), _opened(file) as source:
        head = source.readline(_HEAD_BYTES).decode(errors="replace")
        return dict(reversed(re.findall(r'"(\w+)": ?"([^"\\]*)"', head)))
    return {}


def _stem(file: str) -> str:
    return os.path.basename(file).removesuffix(".jsonl")


_FINDERS = {"claude": _claudes_children, "codex": _codexs_children, "gemini": _geminis_children}
