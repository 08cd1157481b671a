"""A brain: one repository as Remit knows it."""

from collections.abc import Collection
from itertools import count

from msgspec.structs import replace

from remit.domain.brains.events import (
    BrainConfigured,
    BrainEvent,
    BrainIsolated,
    BrainRegistered,
    Clone,
    CloneJoined,
    CloneLeft,
    IsolationLifted,
    Settings,
)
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


def evolve(brain: Brain | None, event: BrainEvent) -> Brain:
    if isinstance(event, BrainRegistered):
        return Brain(event.brain_id, event.name, event.origin, event.first_commit, (event.clone,))
    assert brain is not None
    match event:
        case CloneJoined(clone=clone, primary=primary):
            others = _without(brain.clones, clone)
            clones = (clone, *others) if primary else (*others, clone)
            return replace(brain, clones=clones, origin=event.origin or brain.origin)
        case CloneLeft(clone=clone):
            return replace(brain, clones=_without(brain.clones, clone))
        case BrainConfigured(settings=settings):
            return replace(brain, settings=settings)
        case BrainIsolated() | IsolationLifted():
            return replace(brain, isolated=isinstance(event, BrainIsolated))
    return brain


def free_name(folder: str, taken: Collection[str]) -> str:
    """Two repositories with one folder name stay apart: the later one is `shop-2`."""
    lowered = {name.casefold() for name in taken}
    names = (folder if number == 1 else f"{folder}-{number}" for number in count(1))
    return next(name for name in names if name.casefold() not in lowered)


def _without(clones: tuple[Clone, ...], gone: Clone) -> tuple[Clone, ...]:
    return tuple(clone for clone in clones if (clone.host, clone.common_dir) != (gone.host, gone.common_dir))
