"""A time, or a moment of the log, as a person types it on the command line or in the Hall."""

import re
from datetime import datetime, time, timedelta

from remit.domain.instants import DAY, HOUR, MINUTE, Instant, instant

EXAMPLES = "yesterday, monday, 3d, '2 hours ago' or 2026-03-01T09:30"
_EARLIEST = Instant("1000-01-01T00:00:00.000Z")
"""A view may step back from a time, which it could not from the first day of the calendar."""
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), MINUTE),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), HOUR),
    **dict.fromkeys(("d", "day", "days"), DAY),
    **dict.fromkeys(("w", "wk", "wks", "week", "weeks"), 7 * DAY),
    **dict.fromkeys(("mo", "month", "months"), 30 * DAY),
    **dict.fromkeys(("y", "yr", "year", "years"), 365 * DAY),
}
_AMOUNT = r"([0-9]{1,9}(?:\.[0-9]{1,9})?|an? |last )[ .]?([a-z]+)(?![a-z])[ .]?"
_DAY_AND_CLOCK = r"((?:last )?[a-z]+)? ?(?:at )?(?:([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?)?"


def parse_moment(text: str) -> int | Instant:
    """A position, or a time."""
    return int(text) if text.strip().isdecimal() else parse_time(text)


def parse_time(text: str) -> Instant:
    """Read a time, or raise `ValueError`. With no zone it is local, and a day stands for its start."""
    words, now = " ".join(text.lower().split()), datetime.now().astimezone()
    try:
        found = now if words == "now" else _on_a_named_day(words, now) or _ago(words, now)
        return max(instant(found or datetime.fromisoformat(words.upper())), _EARLIEST)
    except (OverflowError, OSError) as error:
        raise ValueError(text) from error


def until_meant(since: Instant | None, until: Instant | None) -> Instant | None:
    """Read one day that is given as both ends, as in since yesterday until yesterday, as all of that day."""
    if until is None or until != since or (start := local(until)).time() != time():
        return until
    try:
        return instant(datetime.combine(start.date() + timedelta(1), time()))
    except (OverflowError, ValueError):
        return None


def local(moment: Instant) -> datetime:
    return datetime.fromisoformat(moment).astimezone()


def _on_a_named_day(words: str, now: datetime) -> datetime | None:
    """Read `yesterday`, `last fri 14:00` or `9:30`. A weekday is the latest one, which only `last` keeps from today."""
    if not words or not (parts := re.fullmatch(_DAY_AND_CLOCK, words)):
        return None
    name = (parts[1] or "today").removeprefix("last ")
    weekday = next((number for number, each in enumerate(_WEEKDAYS) if each.startswith(name) and len(name) > 2), None)
    if weekday is not None:
        days = (now.weekday() - weekday) % 7 or (7 if words.startswith("last ") else 0)
    elif parts[1] in (None, "today", "yesterday"):
        days = int(name == "yesterday")
    else:
        return None
    hour, minute, second = (int(part or 0) for part in parts.groups()[1:])
    return datetime.combine(now.date() - timedelta(days), time(hour, minute, second))


def _ago(words: str, now: datetime) -> datetime | None:
    """Read `3d`, `1h30m` or `2 hours ago`. Days keep the time on the clock when that is changed, and hours elapse."""
    if not re.fullmatch(rf"(?:{_AMOUNT})+", spans := words.removesuffix("ago")):
        return None
    days = seconds = 0.0
    for amount, unit in re.findall(_AMOUNT, spans):
        if (length := _UNITS.get(unit)) is None:
            return None
        span = length * (float(amount) if amount[0].isdecimal() else 1)
        days, seconds = (days + span / DAY, seconds) if length >= DAY else (days, seconds + span)
    start = (now.replace(tzinfo=None) - timedelta(days)).astimezone() if days else now
    return start - timedelta(seconds=seconds)
