"""The roster of agents, and which collisions each has heard of."""

from collections.abc import Callable, Iterator
from hashlib import sha256

from remit.domain.instants import Instant
from remit.domain.presences.collisions import collisions
from remit.domain.presences.events import Beat, Collision, CollisionSurfaced, Presence, PresenceLeft
from remit.domain.presences.state import MAX_TTL_S, horizon, is_live
from remit.domain.processes import Process
from remit.projections.projection import Projection
from remit.projections.rows import Table, add, key


class Roster(Projection):
    """The agents at work, and their collisions. To ask about an earlier moment, fold only the events up to it."""

    folds = (Beat, PresenceLeft)
    window_s = MAX_TTL_S
    presences = Table(Presence, order=horizon)

    def apply(self, event: Beat | PresenceLeft, position: int) -> None:
        if isinstance(event, Beat):
            self.presences.put(event.presence.presence_id, event.presence)
        else:
            self.presences.delete(event.presence_id)

    def live(
        self, now: Instant, brain_id: str | None = None, alive: Callable[[Process], bool] | None = None
    ) -> list[Presence]:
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
        return self.presences.range(now)


class Collisions(Projection):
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

    def is_news(self, presence: Presence, collision: Collision) -> bool:
        """Whether any part of the overlap is one that this agent has not heard of since it came."""
        told = (self.told.get(key(presence.presence_id, overlap)) for overlap in _overlaps(collision))
        return any(at is None or at < presence.since for at in told)

    def count(self, brain_id: str) -> int:
        return self.surfaced.get(brain_id) or 0


def _overlaps(collision: Collision) -> Iterator[str]:
    for place in collision.overlap:
        yield sha256(key(collision.brain_id, *collision.agents, place).encode()).hexdigest()[:24]
