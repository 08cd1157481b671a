"""When the sweep fetches a brain's upstream, once the owner has asked it to."""

from remit.domain.brains.state import Brain
from remit.domain.instants import MINUTE, Instant, plus

EVERY_S = MINUTE
AFTER_FAILURE_S = 15 * MINUTE
"""A remote that does not answer holds a tick up, so it is seldom asked."""


def fetches(brain: Brain, host: str) -> bool:
    return brain.settings.fetch and brain.primary(host) is not None


def is_due(not_before: Instant | None, now: Instant) -> bool:
    """A time further off than any that is ever set was set before the clock went back."""
    return not_before is None or not now < not_before <= plus(now, AFTER_FAILURE_S)


def next_fetch(now: Instant, *, succeeded: bool) -> Instant:
    return plus(now, EVERY_S if succeeded else AFTER_FAILURE_S)
