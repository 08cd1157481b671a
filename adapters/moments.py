"""A moment of the log as a person types it, on the command line or in the Hall."""

from datetime import datetime

from remit.domain.instants import Instant, instant


def parse_moment(text: str) -> int | Instant:
    """A position, or an ISO 8601 time. A time with no zone is local, as it is for git."""
    return int(text) if text.isdecimal() else instant(datetime.fromisoformat(text.strip().upper()))
