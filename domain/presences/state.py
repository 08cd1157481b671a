"""A presence as its events tell it, and how long it stays live."""

from collections.abc import Callable
from hashlib import sha256

from remit.domain.events import Event
from remit.domain.ids import ID_DIGITS
from remit.domain.instants import DAY, Instant, elapsed, plus
from remit.domain.presences.events import Beat, Presence, PresenceLeft
from remit.domain.processes import Process

MAX_TTL_S = DAY
"""Also the longest that a busy agent stays with no beat, which bounds the window of a view of the past."""
MAX_WORKING_SET = 200

Alive = Callable[[Process], bool]
"""Whether a process still runs."""


def presence_id(brain_id: str, agent: str) -> str:
    return f"prs_{sha256(f'{brain_id} {agent}'.encode()).hexdigest()[:ID_DIGITS]}"


def evolve(presence: Presence | None, event: Event) -> Presence | None:
    if isinstance(event, Beat):
        return event.presence
    return None if isinstance(event, PresenceLeft) else presence


def live_until(presence: Presence) -> Instant:
    """The latest that it can be live with no further beat."""
    return plus(presence.last_beat, MAX_TTL_S if presence.busy and presence.process else presence.ttl_s)


def is_live(presence: Presence, now: Instant, alive: Alive | None) -> bool:
    """Whether it has beaten within its TTL, or is busy in a process that is known to be `alive`."""
    silence = elapsed(presence.last_beat, now)
    if silence <= presence.ttl_s:
        return True
    return bool(presence.busy and presence.process and silence <= MAX_TTL_S and alive and alive(presence.process))
