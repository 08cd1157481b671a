"""Times as people type them, in a zone whose clocks change."""

import time
from datetime import datetime

import pytest

from remit.adapters import moments
from remit.adapters.moments import parse_moment, parse_time


@pytest.fixture
def berlin(monkeypatch):
    """Monday 30 March 2026 at 10:00, the day after the clocks went forward. freezegun ignores a zone's rules."""

    class Clock(datetime):
        @classmethod
        def now(cls):
            return datetime(2026, 3, 30, 10)  # noqa: DTZ001

    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        patch.setattr(moments, "datetime", Clock)
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("typed", "utc"),
    [
        ("now", "03-30T08:00"),
        ("today", "03-29T22:00"),
        (" Yesterday ", "03-28T23:00"),
        ("yesterday at 14:30", "03-29T12:30"),
        ("9:15", "03-30T07:15"),
        ("MONDAY", "03-29T22:00"),
        ("last monday", "03-22T23:00"),
        ("tues", "03-23T23:00"),
        ("fri 17:00", "03-27T16:00"),
        ("3d", "03-27T09:00"),
        ("72h", "03-27T08:00"),
        ("1W", "03-23T09:00"),
        ("last week", "03-23T09:00"),
        ("90m", "03-30T06:30"),
        ("1h30m", "03-30T06:30"),
        ("1.5 hours", "03-30T06:30"),
        ("2  Hours ago", "03-30T06:00"),
        ("2.days.ago", "03-28T09:00"),
        ("an hour ago", "03-30T07:00"),
        ("a day ago", "03-29T08:00"),
        ("2026-03-01", "02-28T23:00"),
        ("2026-03-01 09:30", "03-01T08:30"),
        ("2026-03-01t09:30z", "03-01T09:30"),
    ],
)
def test_a_time_is_read_on_the_local_clock(berlin, typed, utc):
    assert parse_time(typed) == parse_moment(typed) == f"2026-{utc}:00.000Z"


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "ago",
        "soon",
        "tomorrow",
        "3",
        "3x",
        "-3d",
        "in 2 hours",
        "25:00",
        "mo",
        "last today",
        "999999999y",
        "1d" * 9999 + "!",
    ],
    ids=lambda typed: typed[:12],
)
def test_anything_else_is_no_time(typed):
    with pytest.raises(ValueError):  # noqa: PT011
        parse_time(typed)


def test_a_bare_number_is_a_position():
    assert parse_moment("3") == 3
