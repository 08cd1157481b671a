"""Telling from a program's own error that it cannot work for now, and when it says that it can again."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from remit.domain.instants import DAY, HOUR, MINUTE, Instant, from_epoch, instant, plus
from remit.domain.runners.events import OutageKind
from remit.domain.values import Value

_READ_CHARACTERS = 1_000
_JUST_PASSED = timedelta(minutes=30)
"""A service can lag behind the reset that it stated, and that is no reason to wait for the same time tomorrow."""
_OPENINGS = {
    OutageKind.USAGE_LIMIT: (
        r"you(?:['’]ve| have) (?:hit|reached|exhausted|exceeded) your [\w' -]{0,40}(?:limit|quota|capacity)"
        r"|you['’]re out of [\w ]{0,20}(?:usage|credits)|(?:claude(?: ai)? usage|[\w-]{1,12}(?: weekly)?) limit reached"
        r"(?=\s*(?:[|·∙.]|$))|credit balance is too low|quota exceeded\."
        r"|(?:stream disconnected before completion: )?rate limit reached for "
    ),
    OutageKind.OVERLOADED: (
        r"selected model is at capacity|we['’]re currently experiencing high demand|request timed out\.?$"
        r"|api error: (?:connection error|unable to connect|request timed out|repeated 529|overloaded)"
        r"|stream disconnected before completion|connection failed: |error sending request for url"
        r"|(?:\[api error: )?exception typeerror: fetch failed"
    ),
    OutageKind.LOGIN: (
        r"not logged in(?: ·|\.?$)|invalid api key ·|oauth token (?:has expired|revoked)|login expired"
        r"|missing environment variable: |your access token could not be refreshed|api key not valid\."
    ),
    OutageKind.SANDBOX: r"(?:error: )?sandbox required but unavailable",
}
_STATUS = r"(?:api error:(?: request rejected)?|unexpected status|exceeded retry limit, last status:) \(?(\d{3})\b"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_LEAD = r"\b(?:resets?|try again|retry)"
_UNITS = {"ms": 0.001, "d": DAY, "h": HOUR, "m": MINUTE, "s": 1}
_AMOUNT = r"(\d{1,6}(?:\.\d{1,9})?) ?(ms|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])"
_AFTER = rf"{_LEAD} (?:in|after) ((?:{_AMOUNT}(?:,? (?:and )?)?){{1,4}})"
_AT = (
    rf"{_LEAD}(?: at| on)? (?:(?P<day_name>today|tomorrow|{'|'.join(_WEEKDAYS)})[a-z]{{0,6}},? (?:at )?)?"
    rf"(?:(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}} (?P<day>\d\d?)(?:st|nd|rd|th)?\b(?:,? (?P<year>\d{{4}}))?,?"
    r"(?: at)? ?)?(?:(?P<hour>\d\d?)(?=:\d\d| ?[ap]\.?m)(?::(?P<minute>\d\d)(?::\d\d)?)?"
    r" ?(?:(?P<half>[ap])(?:m|\.m\.))?)?"
    r"(?: ?\(?(?P<zone>(?:utc|gmt)(?:[+-]\d\d?(?::?\d\d)?)?|(?-i:[A-Z]{1,3}T)\b|(?<=\()[\w/+-]{1,60}(?=\))))?"
)
_ISO = rf"{_LEAD}(?: at)? (\d{{4}}-\d\d-\d\d[t ][\d:.]{{5,15}}(?:z| utc|[+-]\d\d:?\d\d)?)"


class Outage(Value, frozen=True):
    """Why a program could not work, through no fault of its task."""

    kind: OutageKind
    words: str = ""
    """The program's own, which may state a reset."""


def outage_in(error: str, http_status: int | None = None) -> Outage | None:
    """Read a program's error. Only its status and its opening words count, since an answer may talk about limits."""
    words = " ".join(error[:_READ_CHARACTERS].split())
    if http_status is None and (stated := re.match(_STATUS, words, re.IGNORECASE)):
        http_status = int(stated[1])
    opened = (kind for kind, opening in _OPENINGS.items() if re.match(opening, words, re.IGNORECASE))
    kind = _kind_of(http_status or 0) or next(opened, None)
    return Outage(kind, words) if kind else None


def reset_of(outage: Outage, now: Instant) -> Instant | None:
    """Give the moment that the program stated, if it can be read. A time with no zone is this host's."""
    words = outage.words[:_READ_CHARACTERS]
    with suppress(ValueError, LookupError, OverflowError, OSError):  # No such date or zone.
        if epoch := re.search(rf"(?:\||{_LEAD} )(\d{{10}})\b", words):
            return from_epoch(int(epoch[1]))
        if iso := re.search(_ISO, words, re.IGNORECASE):
            return instant(datetime.fromisoformat(iso[1].upper().rstrip(".").replace(" UTC", "Z")))
        if after := re.search(_AFTER, words, re.IGNORECASE):
            amounts = re.findall(_AMOUNT, after[1].lower())
            return plus(now, sum(float(amount) * _UNITS.get(unit, _UNITS[unit[0]]) for amount, unit in amounts))
        for stated in re.finditer(_AT, words, re.IGNORECASE):
            if stated["month"] or stated["hour"]:
                return _next_occurrence(stated, datetime.fromisoformat(now))
    return None


def _kind_of(http_status: int) -> OutageKind | None:
    if http_status in (402, 429):
        return OutageKind.USAGE_LIMIT
    if http_status in (401, 403):
        return OutageKind.LOGIN
    return OutageKind.OVERLOADED if http_status == 408 or 500 <= http_status < 600 else None


def _next_occurrence(stated: re.Match[str], now: datetime) -> Instant:
    """Find when the zone's clock next shows a time, as in `3:30am (Europe/Paris)` or `Jan 4th, 2027 12:40 PM`."""
    zone, day_name = _zone(stated["zone"]) if stated["zone"] else None, (stated["day_name"] or "").lower()
    today = now.astimezone(zone).replace(tzinfo=zone)
    hour = int(stated["hour"] or 0)
    hour = hour % 12 + 12 * (stated["half"].lower() == "p") if stated["half"] else hour
    wanted = today.replace(hour=hour, minute=int(stated["minute"] or 0), second=0, microsecond=0)
    if stated["month"]:
        month = _MONTHS.index(stated["month"].lower()) + 1
        wanted = wanted.replace(int(stated["year"] or today.year + (month < today.month)), month, int(stated["day"]))
    elif day_name in ("today", "tomorrow"):
        wanted += timedelta(days=day_name == "tomorrow")
    else:
        days = (wanted + timedelta(days=ahead) for ahead in range(-1, 8))
        wanted = next(day for day in days if day > today - _JUST_PASSED and day_name in ("", _WEEKDAYS[day.weekday()]))
    return instant(wanted)


def _zone(name: str) -> tzinfo | None:
    """Read a zone's name, or an offset such as `GMT+1`. An abbreviation that is no zone raises, and is not guessed."""
    if offset := re.fullmatch(r"(?:utc|gmt)([+-])(\d\d?):?(\d\d)?", name, re.IGNORECASE):
        return datetime.strptime(f"{offset[1]}{offset[2]:0>2}{offset[3] or '00'}", "%z").tzinfo
    return ZoneInfo(name if "/" in name else name.upper())
