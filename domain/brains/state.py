"""A brain: one repository as Remit knows it."""

from itertools import filterfalse

from msgspec.structs import replace

from remit.domain.brains import events
from remit.domain.brains.events import BrainEvent, Clone, CloneOrigin, Parting, Settings
from remit.domain.values import Value


class Brain(Value, frozen=True):
    brain_id: str
    name: str
    origin: str | None
    first_commit: str | None
    clones: tuple[Clone, ...]
    settings: Settings = Settings()
    isolated: bool = False
    origins: tuple[CloneOrigin, ...] = ()
    family_id: str | None = None
    parting: Parting | None = None

    @property
    def family(self) -> str:
        """The same for all brains that were once one."""
        return self.family_id or self.brain_id

    @property
    def rejoined(self) -> bool:
        """Whether it was split off and has lost its clones again, as happens while a project moves."""
        return self.family_id is not None and not self.clones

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
        brain = Brain(event.brain_id, event.name, event.origin, event.first_commit, (event.clone,))
        return replace(brain, origins=(_origin_in(event),), family_id=event.family_id, parting=event.parting)
    assert brain is not None
    match event:
        case events.CloneJoined(clone=clone, primary=primary):
            others = filterfalse(clone.shares_folder, brain.clones)
            clones = (clone, *others) if primary else (*others, clone)
            origins = (*_origins_but(brain, clone), _origin_in(event))
            return replace(brain, clones=clones, origin=event.origin or brain.origin, origins=origins)
        case events.CloneLeft(clone=clone):
            clones = tuple(filterfalse(clone.shares_folder, brain.clones))
            return replace(brain, clones=clones, origins=_origins_but(brain, clone))
        case events.OriginsSeen(origin=origin, origins=origins):
            return replace(brain, origin=origin, origins=origins)
        case events.BrainConfigured(settings=settings):
            return replace(brain, settings=settings)
    return replace(brain, isolated=isinstance(event, events.BrainIsolated))


def _origin_in(event: events.BrainRegistered | events.CloneJoined) -> CloneOrigin:
    return CloneOrigin(event.clone.clone_id, event.origin, event.origin)


def _origins_but(brain: Brain, clone: Clone) -> tuple[CloneOrigin, ...]:
    return tuple(known for known in brain.origins if known.clone_id != clone.clone_id)
