"""The brains, and which clone belongs to which."""

from remit.domain.brains import events
from remit.domain.brains.events import BrainConfigured, BrainIsolated, BrainRegistered, CloneJoined, CloneLeft
from remit.domain.brains.state import Brain, evolve
from remit.projections.projection import Projection
from remit.projections.rows import Table, key


class Brains(Projection):
    version = 4
    folds = (
        *(BrainRegistered, CloneJoined, CloneLeft, events.OriginsSeen),
        *(BrainConfigured, BrainIsolated, events.IsolationLifted),
    )
    brains = Table(Brain, order=lambda brain: brain.name.casefold())
    owners = Table(str)
    split_off = Table(tuple[str, ...])
    """The brains that came from each first one."""

    def apply(self, event: events.BrainEvent, position: int) -> None:
        before = None if isinstance(event, BrainRegistered) else self.brains[event.brain_id]
        self.brains.put(event.brain_id, evolve(before, event))
        if isinstance(event, BrainRegistered) and event.family_id:
            self.split_off.put(event.family_id, (*(self.split_off.get(event.family_id) or ()), event.brain_id))
        if isinstance(event, BrainRegistered | CloneJoined):
            self.owners.put(key(event.clone.host, event.clone.common_dir), event.brain_id)
        elif isinstance(event, CloneLeft):
            self.owners.delete(key(event.clone.host, event.clone.common_dir))

    def __getitem__(self, brain_id: str) -> Brain:
        return self.brains[brain_id]

    def all(self) -> list[Brain]:
        return self.brains.range()

    def listed(self) -> list[Brain]:
        """Those to name and to count. One that has rejoined has handed its records back."""
        return [brain for brain in self.all() if not brain.rejoined]

    def isolated(self) -> frozenset[str]:
        return frozenset(brain.brain_id for brain in self.all() if brain.isolated)

    def holding(self, host: str, common_dir: str) -> Brain | None:
        brain_id = self.owners.get(key(host, common_dir))
        return self.brains[brain_id] if brain_id else None

    def relatives(self, brain: Brain) -> list[Brain]:
        """The others that were once one brain with it, the first one first."""
        names = (brain.family, *(self.split_off.get(brain.family) or ()))
        return [self.brains[name] for name in names if name != brain.brain_id]

    def named(self, name: str) -> Brain | None:
        """Find a brain by its name in any case, or by its id."""
        wanted = name.strip().casefold()
        return next((brain for brain in self.all() if wanted in (brain.name.casefold(), brain.brain_id)), None)
