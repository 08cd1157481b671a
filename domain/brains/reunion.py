"""When two brains that were once one join again by themselves.

Their origins agree again when a project moves one clone at a time, or when a typing mistake is undone. They also agree
when one client's checkout is pointed at another's by mistake, so any sign of two projects leaves it to the owner.
"""

from remit.domain.brains.events import Parting
from remit.domain.brains.state import Brain
from remit.domain.instants import DAY, Instant, elapsed
from remit.domain.values import Value

UNDO_WITHIN_S = DAY


class Half(Value, frozen=True):
    """A brain, and when each of these last happened in it."""

    brain: Brain
    isolated_at: Instant | None
    armed_at: Instant | None
    worked_at: Instant | None
    """A mission was opened, or a report filed."""


def may_rejoin(one: Half, other: Half, was: str | None, diverged: bool, now: Instant) -> bool:
    """Whether clones of `one`, whose origin `was` another and is now that of `other`, are the same project as it.

    They have `diverged` if each one's target has commits that the other lacks.
    """
    if diverged or one.brain.isolated != other.brain.isolated:
        return False
    return any(
        _follows(parting, was, other.brain.origin, now)
        and not _kept_apart(one, other, parting)
        and not _kept_apart(other, one, parting)
        for parting in (one.brain.parting, other.brain.parting)
        if parting
    )


def _follows(parting: Parting, was: str | None, origin: str | None, now: Instant) -> bool:
    """Whether a clone comes straight from the origin that the two shared, or has soon gone back to it."""
    return was == parting.origin or (origin == parting.origin and elapsed(parting.at, now) < UNDO_WITHIN_S)


def _kept_apart(half: Half, other: Half, parting: Parting) -> bool:
    """Whether joining would open this half's isolation to the other, or put the other's work under its arming."""

    def since(moment: Instant | None) -> bool:
        return moment is not None and moment > parting.at

    return since(half.isolated_at) or since(half.armed_at) or (half.armed_at is not None and since(other.worked_at))
