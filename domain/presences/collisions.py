"""Finding the agents that are changing the same thing. Collisions are derived on reading, and never block."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import islice
from operator import or_

from remit.domain.paths import EVERYTHING, is_glob, matches, with_folders
from remit.domain.presences.events import Collision, Intent, Overlap, Presence


class _WorkingSet:
    """A working set, prepared so that most pairs of agents are told apart by two set operations."""

    def __init__(self, presence: Presence) -> None:
        self.presence = presence
        self.paths = frozenset(presence.working_set)
        self.containers = {EVERYTHING, *(folder for path in self.paths for folder in with_folders(path))}
        self.globs = [path for path in self.paths if is_glob(path)]
        self.family = presence.parent or presence.agent_id
        self.areas = (*presence.blocks, (presence.host, presence.worktree))

    def within(self, other: "_WorkingSet") -> set[str]:
        """Those of its paths that the other's files, folders or globs contain."""
        patterns = [*(self.containers & other.paths), *other.globs]
        return {path for pattern in patterns for path in self.paths if matches(pattern, path)}


def collisions(live: Iterable[Presence]) -> Iterator[Collision]:
    """Find one collision for each pair of agents that collide."""
    agents = _mutating(live)
    return _pairs(agents, _later_colliders(agents))


def first_collisions(live: Iterable[Presence], limit: int) -> tuple[list[Collision], int]:
    """Find the first collisions, and count the rest. 500 agents on one file make 124,750, which are never built."""
    agents = _mutating(live)
    colliders = _later_colliders(agents)
    first = list(islice(_pairs(agents, colliders), limit))
    return first, sum(each.bit_count() for each in colliders) - len(first)


def collisions_of(presence: Presence, live: Iterable[Presence]) -> list[Collision]:
    others = _mutating(other for other in live if other.presence_id != presence.presence_id)
    return [found for own in _mutating([presence]) for other in others if (found := _between(own, other))]


def describe(collision: Collision, shown: int = 3) -> str:
    """Put a collision in one sentence, the same for both agents."""
    more = f" and {len(collision.overlap) - shown} more" if len(collision.overlap) > shown else ""
    what = {Overlap.PATH: "are both changing", Overlap.BLOCK: "are both changing the block"}
    verb = what.get(collision.kind, "are both changing files in the worktree")
    return f"{' and '.join(collision.agents)} {verb} {', '.join(collision.overlap[:shown])}{more}."


def _mutating(presences: Iterable[Presence]) -> Sequence[_WorkingSet]:
    return [_WorkingSet(presence) for presence in presences if presence.intent is Intent.MUTATE]


def _pairs(agents: Sequence[_WorkingSet], colliders: Sequence[int]) -> Iterator[Collision]:
    for one, later in zip(agents, colliders, strict=True):
        others = (agents[place] for place in range(later.bit_length()) if later >> place & 1)
        yield from filter(None, (_between(one, other) for other in others))


def _later_colliders(agents: Sequence[_WorkingSet]) -> list[int]:
    """For each agent, those after it for which `_between` finds a collision, as a bit for each place in the list."""
    overlapping = _overlapping(agents)
    brains, families, areas = (defaultdict[object, int](int) for _ in range(3))
    for place, each in enumerate(agents):
        brains[each.presence.brain_id] |= 1 << place
        families[each.family] |= 1 << place
        for area in each.areas:
            areas[area] |= 1 << place
    colliders = []
    for after, each in enumerate(agents, 1):
        same_area = _union(areas[area] for area in each.areas) & ~families[each.family]
        colliding = (_union(overlapping[path] for path in each.paths) | same_area) & brains[each.presence.brain_id]
        colliders.append(colliding >> after << after)
    return colliders


def _overlapping(agents: Sequence[_WorkingSet]) -> dict[str, int]:
    """For each path, the agents that hold one which contains it or which it contains."""
    holders = defaultdict[str, int](int)
    for place, each in enumerate(agents):
        for path in each.paths:
            holders[path] |= 1 << place
    overlapping, globs = dict(holders), [path for path in holders if is_glob(path)]
    for path in holders:
        for pattern in (EVERYTHING, *with_folders(path), *globs):
            if pattern in holders and matches(pattern, path):
                overlapping[path] |= holders[pattern]
                overlapping[pattern] |= holders[path]
    return overlapping


def _union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def _between(one: _WorkingSet, other: _WorkingSet) -> Collision | None:
    """Find two agents' closest overlap. A parent shares its worktree and blocks with its sub-agents on purpose."""
    a, b = one.presence, other.presence
    if a.brain_id != b.brain_id:
        return None
    if shared := one.within(other) | other.within(one):
        kind = Overlap.PATH
    elif one.family == other.family:
        return None
    elif shared := set(a.blocks) & set(b.blocks):
        kind = Overlap.BLOCK
    elif (a.host, a.worktree) == (b.host, b.worktree):
        kind, shared = Overlap.WORKTREE, {a.worktree}
    else:
        return None
    first, second = sorted((a.agent_id, b.agent_id))
    return Collision(a.brain_id, (first, second), kind, tuple(sorted(shared)))
