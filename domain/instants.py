"""Moments in time, as text that sorts."""

from datetime import UTC, datetime, timedelta
from typing import NewType

Instant = NewType("Instant", str)
"""ISO 8601 in UTC, to the millisecond and of fixed width, so that text order is time order."""

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
_TO_THE_SECOND = len("2026-03-01T09:30:00")


def instant(moment: datetime) -> Instant:
    return Instant(moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"))


def from_epoch(seconds: float) -> Instant:
    return instant(datetime.fromtimestamp(seconds, UTC))


def plus(moment: Instant, seconds: float) -> Instant:
    return instant(datetime.fromisoformat(moment) + timedelta(seconds=seconds))


def elapsed(start: Instant, end: Instant) -> float:
    """Seconds from `start` to `end`; negative if `end` is the earlier."""
    return (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()


def is_earlier(one: Instant, other: Instant) -> bool:
    """Compare two moments in whole seconds, which is all that git and most spools keep."""
    return one[:_TO_THE_SECOND] < other[:_TO_THE_SECOND]
