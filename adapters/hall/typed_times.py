"""The times that are typed into a page's form."""

from remit.adapters.moments import EXAMPLES, parse_time, until_meant
from remit.domain.instants import Instant
from remit.domain.refusals import Code, Refusal


def time_in(text: str) -> Instant | None:
    """Read a field. An empty one sets no bound."""
    try:
        return parse_time(text) if text.strip() else None
    except ValueError:
        raise Refusal(Code.INVALID_INPUT, f"{text!r} is not a time.", f"Give one such as {EXAMPLES}.") from None


def span_in(since: str, until: str) -> tuple[Instant | None, Instant | None]:
    """Read both ends as `--since` and `--until` are read."""
    start = time_in(since)
    return start, until_meant(start, time_in(until))
