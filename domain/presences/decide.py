"""Which events follow when an agent beats, leaves or collides with another."""

from collections.abc import Mapping, Sequence

from msgspec.structs import asdict, replace

from remit.domain.checkouts import Checkout
from remit.domain.instants import Instant, elapsed
from remit.domain.limits import clip, within
from remit.domain.presences.events import AgentKind, Beat, Collision, CollisionSurfaced, Intent, Presence, PresenceLeft
from remit.domain.presences.state import MAX_TTL_S, MAX_WORKING_SET, Alive, is_live, presence_id
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import admit
from remit.domain.values import Value

SAME_BEAT_S = 5
MAX_THEME_BYTES = 200
MAX_PATH_BYTES = 4_096
"""No file's is longer, and every reader of the roster goes through each folder above it."""
MAX_WARNINGS = 5
"""New collisions told at one beat. The rest follow at later ones."""


class Declaration(Value, frozen=True):
    """What an agent says of itself. What it leaves out stays as it was."""

    kind: AgentKind | None = None
    theme: str | None = None
    intent: Intent | None = None
    working_set: tuple[str, ...] | None = None
    blocks: tuple[str, ...] | None = None
    ttl_s: int | None = None

    def admitted(self) -> "Declaration":
        """Refuse what is past a limit, and mask and shorten the theme."""
        if self.ttl_s is not None and not 1 <= self.ttl_s <= MAX_TTL_S:
            raise Refusal(Code.INVALID_INPUT, f"A TTL is from 1 to {MAX_TTL_S} seconds.", "Give one in that range.")
        within("working set", len(self.working_set or ()), MAX_WORKING_SET, "paths")
        for path in self.working_set or ():
            within("path", len(path.encode()), MAX_PATH_BYTES)
        return replace(self, theme=self.theme and clip(admit(self.theme, "theme"), MAX_THEME_BYTES))

    def applied_to(self, presence: Presence) -> Presence:
        """Update a presence. A path or a block implies `mutate`: a missed collision costs more than a false one."""
        implied = {"intent": Intent.MUTATE} if self.working_set or self.blocks else {}
        return replace(presence, **implied | {name: value for name, value in asdict(self).items() if value is not None})


def renewed(
    before: Presence | None, brain_id: str, agent: str, host: str, checkout: Checkout, at: Instant, alive: Alive
) -> Presence:
    """The presence that a beat starts from: the live one, moved to this checkout, or else a new one."""
    if before and is_live(before, at, alive):
        return replace(before, host=host, worktree=checkout.root, branch=checkout.branch, last_beat=at)
    return Presence(presence_id(brain_id, agent), brain_id, agent, host, checkout.root, checkout.branch, at, at)


def beat(before: Presence | None, after: Presence) -> list[Beat]:
    """Record a beat. A quick repeat is no event, unless leaving it out would let a short-lived presence lapse."""
    is_quick = before and elapsed(before.last_beat, after.last_beat) < min(SAME_BEAT_S, after.ttl_s / 2)
    if before and is_quick and replace(after, last_beat=before.last_beat) == before:
        return []
    return [Beat(after, at=after.last_beat)]


def leave(presence: Presence | None, at: Instant) -> list[PresenceLeft]:
    return [PresenceLeft(presence.presence_id, at=at)] if presence else []


def warn(presence: Presence, told: Mapping[Collision, Sequence[str | None]]) -> list[CollisionSurfaced]:
    """Tell an agent, at its beat, of each collision with a part that it has not heard of since it arrived.

    `told` has its present collisions, with when it last heard of each part of the overlap.
    """
    unheard = [each for each, times in told.items() if any(at is None or at < presence.since for at in times)]
    return [CollisionSurfaced(presence.presence_id, each, at=presence.last_beat) for each in unheard[:MAX_WARNINGS]]
