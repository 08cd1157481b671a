"""One line of a spool, as agents really write it."""

import json
import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, JsonValue, ValidationError

from remit.domain.instants import Instant, from_epoch, instant
from remit.domain.limits import MAX_TEXT_BYTES, clip
from remit.domain.refusals import Code, Refusal
from remit.domain.reports.report import Report, admitted, report_id
from remit.domain.secrets import mask
from remit.service.validation import problems_in

_MAX_TIME_LENGTH = 80
# CST, IST and BST each name several zones.
_ZONES = {"UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9}
_ZONES |= {"EDT": -4, "EST": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}


def _text(value: JsonValue) -> str | None:
    """Keep any JSON as its text: a snippet often comes as an object or a list."""
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text


def moment(value: JsonValue) -> Instant:
    """Read a time. One with no zone is UTC, so that a line means the same to cron as to a person."""
    text = str(value).strip()
    try:
        if epoch := re.fullmatch(r"(\d{10})(?:\.(\d+)|((?:\d{3}){1,3})(?:\.0+)?)?", text):
            return from_epoch(float(f"{epoch[1]}.{epoch[2] or epoch[3] or 0}"))
        read = _date_and_time(text)
        return instant(read if read.tzinfo else read.replace(tzinfo=UTC))
    except (ValueError, OverflowError) as error:
        why = error.args[0] if isinstance(error, _Ambiguous) else "is no time"
        raise ValueError(f"{clip(mask(text), _MAX_TIME_LENGTH)!r} {why}; write it as 2026-03-01T09:30:00Z") from None


class _Ambiguous(ValueError):
    """A time that can be read in two ways."""


def _date_and_time(text: str) -> datetime:
    if len(text) > _MAX_TIME_LENGTH:
        raise ValueError(text)
    try:
        return datetime.fromisoformat(text.upper())
    except ValueError:
        from dateutil.parser import parse  # Most spools are in ISO 8601.

    # dateutil reads `GMT+0100` the POSIX way, as an hour behind.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)|\([\w ]*\)$", "", text.upper())
    day_first = not re.match(r"\d{4}", text)
    one = parse(text, default=datetime(2000, 1, 1, tzinfo=UTC), tzinfos=_zone)
    if one != parse(text, default=datetime(2004, 3, 2, tzinfo=UTC), tzinfos=_zone):
        raise _Ambiguous("lacks a year, a month or a day")
    if one != parse(text, dayfirst=day_first, tzinfos=_zone, default=datetime(2000, 1, 1, tzinfo=UTC)):
        raise _Ambiguous("may have the day or the month first")
    return one


def _zone(name: str | None, offset: int | None) -> tzinfo:
    if offset is None and name not in (None, *_ZONES):
        raise _Ambiguous("is in a zone that its name alone does not tell")
    return timezone(timedelta(hours=_ZONES[name or "UTC"]) if offset is None else timedelta(seconds=offset))


_Optional = Annotated[str | None, BeforeValidator(_text)]
Filled = Annotated[str, AfterValidator(_filled)]


class _SpoolLine(BaseModel):
    """Other keys are left aside."""

    ts: Annotated[Instant, BeforeValidator(moment)]
    kind: Filled = Field(alias="class")
    what: Filled
    expected: _Optional = None
    snippet: _Optional = None
    tool: _Optional = None
    agent: _Optional = None
    repo: _Optional = None


class CutShort(Refusal):
    """The start of a line that would be JSON if it went on."""


def parse_line(text: bytes) -> Report:
    """Read a report from a line that has no line break."""
    try:
        line = _SpoolLine.model_validate_json(in_whole_characters(text))
    except ValidationError as error:
        problems = error.errors(include_url=False, include_input=False)
        if problems[0]["type"] == "json_invalid":
            complaint = problems[0]["msg"]
            kind = CutShort if "EOF while" in complaint else Refusal
            raise kind(Code.INVALID_INPUT, _unreadable(text, complaint), "Mend the line.") from None
        raise Refusal(Code.INVALID_INPUT, problems_in(error, "line"), "Mend the line.") from None
    said_of_it = (line.kind, line.what, line.expected, line.snippet, line.tool, line.agent)
    return admitted(Report(report_id(text), line.ts, *said_of_it, line.repo and line.repo.strip()))


def in_whole_characters(text: bytes) -> bytes:
    """Replace each lone surrogate. JavaScript can cut a string inside an emoji, and escapes the half that is left."""
    escape = rb"\\(?:ud[89ab]\w\w\\ud[c-f]\w\w|(ud[89a-f]\w\w)|.)"
    return re.sub(escape, lambda found: rb"\ufffd" if found[1] else found[0], text, flags=re.I)


def _unreadable(text: bytes, complaint: str) -> str:
    if len(text) > MAX_TEXT_BYTES:
        return f"The report is over the limit of {MAX_TEXT_BYTES:,} bytes."
    if b"\0" in text or text.decode(errors="ignore").encode() != text:
        return "The line is not UTF-8 text."
    if b"}\r" in text:
        return "The lines end with a carriage return alone. Save the file with LF or CRLF."
    return complaint.replace(" at line 1 ", " at ")
