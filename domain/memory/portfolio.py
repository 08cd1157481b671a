"""Every brain's memory side by side, and what has crossed between them."""

from remit.domain.instants import Instant
from remit.domain.notes import ClaimState, Note
from remit.domain.values import Value


class Holding(Value, frozen=True):
    brain_id: str
    name: str
    isolated: bool
    claims: dict[ClaimState, int]
    freshness: float | None
    """The share of its standing claims that are not stale."""
    gave: int
    """Its promotions that stand in the medulla."""
    reused: int
    """How often other brains have reused them."""
    took: int
    """The claims of other brains that it has reused."""


class Portfolio(Value, frozen=True):
    brains: list[Holding]
    crossings: list[Note]
    """The latest promotions."""
    reuse_events: int
    excluded_count: int
    now: Instant
