"""The roster of agents, and which collisions each has heard of."""

from collections.abc import Iterable, Iterator
from hashlib import sha256

from remit.domain.instants import Instant
from remit.domain.presences.collisions import collisions
from remit.domain.presences.events import Beat, Collision, CollisionSurfaced, Presence, PresenceLeft
from remit.domain.presences.state import MAX_TTL_S, Alive, evolve, is_live, live_until, presence_id
from remit.domain.values import require
from remit.projections.projection import Projection
from remit.projections.rows import Table, add, key


class Roster(Projection):
    """The agents at work, and their collisions. To ask about an earlier moment, fold only the events up to it."""

    folds = (Beat, PresenceLeft)
    window_s = MAX_TTL_S
    presences = Table(Presence, order=live_until)

    def apply(self, event: Beat | PresenceLeft, position: int) -> None:
        # Most events are beats, so this makes the fewest calls. Neither event depends on the stored row.
        if presence := evolve(None, event):
            self.presences.put(presence.presence_id, presence)
        else:
            self.presences.delete(event.stream)

    def find(self, brain_id: str, agent: str) -> Presence | None:
        """An agent's presence at its last beat, live or not. None if it has left."""
        return self.presences.get(presence_id(brain_id, agent))

    def live(self, now: Instant, brain_id: str | None = None, alive: Alive | None = None) -> list[Presence]:
        """The live presences of one brain or of all, oldest first.

        `alive` says whether a process still runs, which keeps a busy agent past its TTL. Without it the TTL decides.
        """
        found = (p for p in self.possibly_live(now) if brain_id in (None, p.brain_id) and is_live(p, now, alive))
        return sorted(found, key=lambda p: (p.since, p.agent_id))

    def collisions(self, now: Instant, brain_id: str | None = None) -> list[Collision]:
        """One collision for each pair of live agents that are changing the same path, block or worktree."""
        return list(collisions(self.live(now, brain_id)))

    def possibly_live(self, now: Instant) -> list[Presence]:
        """Those that may be live. Rows are ordered by when they lapse, so the long gone cost nothing."""
        require(now, str)
        return self.presences.range(now)


class Collisions(Projection):
    """When each agent heard of each collision, and how many were found in each brain."""

    folds = (CollisionSurfaced,)
    told = Table(str)
    surfaced = Table(int)

    def apply(self, event: CollisionSurfaced, position: int) -> None:
        collision = event.collision
        if any(self.told.get(overlap) is None for overlap in _overlaps(collision)):
            add(self.surfaced, collision.brain_id)
        for overlap in _overlaps(collision):
            self.told.put(overlap, event.at)
            self.told.put(key(event.presence_id, overlap), event.at)

    def last_told(self, presence: Presence, found: Iterable[Collision]) -> dict[Collision, list[str | None]]:
        """For each collision, when this agent last heard of each part of the overlap."""
        return {each: [self.told.get(key(presence.presence_id, part)) for part in _overlaps(each)] for each in found}

    def count(self, brain_id: str) -> int:
        return self.surfaced.get(brain_id) or 0


def _overlaps(collision: Collision) -> Iterator[str]:
    for place in collision.overlap:
        yield sha256(key(collision.brain_id, *collision.agents, place).encode()).hexdigest()[:24]
