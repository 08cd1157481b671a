"""When a beat is news, and when a presence is gone."""

from collections.abc import Callable
from hashlib import sha256

from msgspec.structs import replace

from remit.domain.ids import ID_DIGITS
from remit.domain.instants import DAY, Instant, elapsed, plus
from remit.domain.presences.events import Presence
from remit.domain.processes import Process

MAX_TTL_S = DAY
"""Also the longest that a busy agent stays with no beat, which bounds the window of a view of the past."""
SAME_BEAT_S = 5
MAX_WORKING_SET = 200
MAX_PATH_BYTES = 4_096
"""No file's is longer, and every reader of the roster goes through each folder above it."""


def presence_id(brain_id: str, agent: str) -> str:
    return f"prs_{sha256(f'{brain_id} {agent}'.encode()).hexdigest()[:ID_DIGITS]}"


def horizon(presence: Presence) -> Instant:
    """The latest that it can be live with no further beat."""
    return plus(presence.last_beat, MAX_TTL_S if presence.busy and presence.process else presence.ttl_s)


def is_live(presence: Presence, now: Instant, alive: Callable[[Process], bool] | None) -> bool:
    """Whether it has beaten within its TTL, or is busy in a process that is known to be `alive`."""
    silence = elapsed(presence.last_beat, now)
    if silence <= presence.ttl_s:
        return True
    return bool(presence.busy and presence.process and silence <= MAX_TTL_S and alive and alive(presence.process))


def is_news(before: Presence | None, after: Presence) -> bool:
    """The same beat again is no event, unless leaving it out would let a short-lived presence lapse."""
    if before is None or replace(after, last_beat=before.last_beat) != before:
        return True
    return elapsed(before.last_beat, after.last_beat) >= min(SAME_BEAT_S, after.ttl_s / 2)
