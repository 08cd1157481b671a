"""A brain: one repository as Remit knows it."""

from itertools import filterfalse

from msgspec.structs import replace

from remit.domain.brains import events
from remit.domain.brains.events import BrainEvent, Clone, Settings
from remit.domain.values import Value


class Brain(Value, frozen=True):
    brain_id: str
    name: str
    origin: str | None
    first_commit: str | None
    clones: tuple[Clone, ...]
    settings: Settings = Settings()
    isolated: bool = False

    def primary(self, host: str) -> Clone | None:
        """The first checkout on `host`. Another host's paths mean nothing here."""
        return next((clone for clone in self.clones if clone.host == host), None)

    def has(self, clone: Clone) -> bool:
        """Whether this very clone has joined, and not only an earlier one in its folder."""
        return any(replace(known, root=clone.root) == clone for known in self.clones)

    def clones_beside(self, clone: Clone) -> list[Clone]:
        """Its clones on the same host as `clone`, in other folders."""
        return [known for known in self.clones if known.host == clone.host and known.common_dir != clone.common_dir]


def evolve(brain: Brain | None, event: BrainEvent) -> Brain:
    if isinstance(event, events.BrainRegistered):
        return Brain(event.brain_id, event.name, event.origin, event.first_commit, (event.clone,))
    assert brain is not None
    match event:
        case events.CloneJoined(clone=clone, primary=primary):
            others = filterfalse(clone.shares_folder, brain.clones)
            clones = (clone, *others) if primary else (*others, clone)
            return replace(brain, clones=clones, origin=event.origin or brain.origin)
        case events.CloneLeft(clone=clone):
            return replace(brain, clones=tuple(filterfalse(clone.shares_folder, brain.clones)))
        case events.BrainConfigured(settings=settings):
            return replace(brain, settings=settings)
    return replace(brain, isolated=isinstance(event, events.BrainIsolated))
