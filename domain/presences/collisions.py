"""Collisions are derived on reading, and never block."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import islice
from operator import or_

from remit.domain.paths import EVERYTHING, is_glob, matches, with_folders
from remit.domain.presences.events import Collision, Intent, Overlap, Presence


class _Reach:
    """A working set, prepared so that most pairs of agents are told apart by two set operations."""

    def __init__(self, presence: Presence) -> None:
        self.presence = presence
        self.paths = frozenset(presence.working_set)
        self.above = {EVERYTHING, *(folder for path in self.paths for folder in with_folders(path))}
        self.globs = [path for path in self.paths if is_glob(path)]
        self.family = presence.parent or presence.agent_id
        self.grounds = (*presence.blocks, (presence.host, presence.worktree))

    def within(self, other: "_Reach") -> set[str]:
        """Those of its paths that the other's files, folders or globs contain."""
        patterns = [*(self.above & other.paths), *other.globs]
        return {path for pattern in patterns for path in self.paths if matches(pattern, path)}


def collisions(live: Iterable[Presence]) -> Iterator[Collision]:
    """One for each pair of agents that collide."""
    crowd = _mutating(live)
    return _pairs(crowd, _later_rivals(crowd))


def first_collisions(live: Iterable[Presence], limit: int) -> tuple[list[Collision], int]:
    """With the number left out. 500 agents on one file make 124,750, which are counted and never built."""
    crowd = _mutating(live)
    rivals = _later_rivals(crowd)
    first = list(islice(_pairs(crowd, rivals), limit))
    return first, sum(each.bit_count() for each in rivals) - len(first)


def collisions_of(presence: Presence, live: Iterable[Presence]) -> list[Collision]:
    others = _mutating(other for other in live if other.presence_id != presence.presence_id)
    return [found for own in _mutating([presence]) for other in others if (found := _between(own, other))]


def describe(collision: Collision, shown: int = 3) -> str:
    """One sentence, the same for both agents."""
    more = f" and {len(collision.overlap) - shown} more" if len(collision.overlap) > shown else ""
    what = {Overlap.PATH: "are both changing", Overlap.BLOCK: "are both changing the block"}
    verb = what.get(collision.kind, "are both changing files in the worktree")
    return f"{' and '.join(collision.agents)} {verb} {', '.join(collision.overlap[:shown])}{more}."


def _mutating(presences: Iterable[Presence]) -> Sequence[_Reach]:
    return [_Reach(presence) for presence in presences if presence.intent is Intent.MUTATE]


def _pairs(crowd: Sequence[_Reach], rivals: Sequence[int]) -> Iterator[Collision]:
    for one, later in zip(crowd, rivals, strict=True):
        others = (crowd[place] for place in range(later.bit_length()) if later >> place & 1)
        yield from filter(None, (_between(one, other) for other in others))


def _later_rivals(crowd: Sequence[_Reach]) -> list[int]:
    """For each agent, those after it for which `_between` finds a collision, as a bit for each place in the crowd."""
    near = _near(crowd)
    brains, families, grounds = (defaultdict[object, int](int) for _ in range(3))
    for place, reach in enumerate(crowd):
        brains[reach.presence.brain_id] |= 1 << place
        families[reach.family] |= 1 << place
        for ground in reach.grounds:
            grounds[ground] |= 1 << place
    rivals = []
    for after, reach in enumerate(crowd, 1):
        beside = _union(grounds[ground] for ground in reach.grounds) & ~families[reach.family]
        colliding = (_union(near[path] for path in reach.paths) | beside) & brains[reach.presence.brain_id]
        rivals.append(colliding >> after << after)
    return rivals


def _near(crowd: Sequence[_Reach]) -> dict[str, int]:
    """For each path, the agents that hold one which contains it or which it contains."""
    holders = defaultdict[str, int](int)
    for place, reach in enumerate(crowd):
        for path in reach.paths:
            holders[path] |= 1 << place
    near, globs = dict(holders), [path for path in holders if is_glob(path)]
    for path in holders:
        for pattern in (EVERYTHING, *with_folders(path), *globs):
            if pattern in holders and matches(pattern, path):
                near[path] |= holders[pattern]
                near[pattern] |= holders[path]
    return near


def _union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def _between(one: _Reach, other: _Reach) -> Collision | None:
    """The closest overlap wins. A parent shares its worktree and blocks with its sub-agents on purpose."""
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
    return Collision(
        a.brain_id, (min(a.agent_id, b.agent_id), max(a.agent_id, b.agent_id)), kind, tuple(sorted(shared))
    )
