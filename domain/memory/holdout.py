"""Measuring whether lessons help, by leaving them out of some missions."""

from collections.abc import Sequence
from hashlib import sha256
from math import hypot, sqrt

from msgspec.structs import replace

from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.memory.events import TrialEntered
from remit.domain.values import Value

ENOUGH = 10
"""Missions on each side, below which a comparison gives its counts and no rates."""
_Z = 1.959964


def is_held_out(mission_id: str, share: float) -> bool:
    """Draw by the id alone, so that nobody chooses, and every attempt at one mission is treated alike."""
    return int.from_bytes(sha256(mission_id.encode()).digest()[:4]) < share * 2**32


def enter(history: Sequence[Event], mission_id: str, brain_id: str, held_out: bool, at: Instant) -> list[TrialEntered]:
    """Count a mission on one side of the comparison, unless its `history` shows that it is counted or has ended."""
    return [] if history else [TrialEntered(mission_id, brain_id, held_out, at=at)]


class Share(Value, frozen=True):
    """A proportion with its 95% Wilson interval. Until there are enough missions, it has only its counts."""

    count: int
    of: int
    rate: float | None = None
    low: float | None = None
    high: float | None = None


class Comparison(Value, frozen=True):
    with_lessons: Share
    without_lessons: Share
    difference: float | None = None
    """With, less without. Its interval is Newcombe's, from the two Wilson intervals."""
    low: float | None = None
    high: float | None = None


def compare(with_lessons: Share, without_lessons: Share) -> Comparison:
    if min(with_lessons.of, without_lessons.of) < ENOUGH:
        return Comparison(with_lessons, without_lessons)
    rate, low, high = _wilson(with_lessons)
    base, base_low, base_high = _wilson(without_lessons)
    return Comparison(
        replace(with_lessons, rate=rate, low=low, high=high),
        replace(without_lessons, rate=base, low=base_low, high=base_high),
        difference=rate - base,
        low=rate - base - hypot(rate - low, base_high - base),
        high=rate - base + hypot(high - rate, base - base_low),
    )


def _wilson(share: Share) -> tuple[float, float, float]:
    rate, size = share.count / share.of, share.of + _Z**2
    centre = (share.count + _Z**2 / 2) / size
    reach = _Z * sqrt(share.count * (1 - rate) + _Z**2 / 4) / size
    return rate, max(0.0, centre - reach), min(1.0, centre + reach)
