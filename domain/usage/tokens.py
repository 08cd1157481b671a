"""Tokens, counted the same way for every program."""

from collections.abc import Callable, Iterable

from msgspec.structs import astuple

from remit.domain.instants import Instant
from remit.domain.values import Value


class Tokens(Value, frozen=True, omit_defaults=True):
    """Input includes what was read from the cache or written to it, and output includes reasoning."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    """The writes that are kept for an hour, which cost more."""

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))

    def beyond(self, other: "Tokens") -> "Tokens":
        """How many more of each kind these are. None is negative."""
        return Tokens(*(max(0, mine - theirs) for mine, theirs in zip(astuple(self), astuple(other), strict=True)))

    def __bool__(self) -> bool:
        return bool(self.input or self.output)


class ModelUsage(Value, frozen=True, omit_defaults=True):
    """What was used of one model. The model and the price are None where they are unknown."""

    model: str | None
    tokens: Tokens
    usd: float | None = None


ListPrice = Callable[[str | None, Tokens, Instant, int | None], float | None]
"""Prices a model's tokens on a date, given how many requests they took if that is known. None for an unknown model."""


def total_usd(amounts: Iterable[float | None]) -> float | None:
    """Add up dollars. The sum is unknown if any part is."""
    listed = list(amounts)
    return None if None in listed else round(sum(filter(None, listed)), 9)
