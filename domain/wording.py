"""Amounts in words, the same in a terminal, a page and a prompt."""

from collections.abc import Sequence

from remit.domain.instants import DAY, HOUR, MINUTE, Instant, elapsed


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some_of(names: Sequence[str], most: int) -> str:
    """List the first names and count the rest, as in "a, b and 3 more"."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def duration(seconds: float) -> str:
    for size, unit in ((DAY, "d"), (HOUR, "h"), (MINUTE, "min")):
        if seconds >= 2 * size:
            return f"{int(seconds // size)} {unit}"
    return f"{max(0, int(seconds))} s"


def ago(moment: Instant, now: Instant) -> str:
    return f"{duration(elapsed(moment, now))} ago"


def percent(ratio: float | None) -> str:
    return "unknown" if ratio is None else f"{ratio:.0%}"


def dollars(amount: float | None) -> str:
    return "unknown" if amount is None else f"${amount:,.2f}"
