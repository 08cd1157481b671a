"""Collisions are derived on reading, and never block."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from remit.domain.paths import EVERYTHING, is_glob, matches, with_folders
from remit.domain.presences.events import Collision, Intent, Overlap, Presence


class _Reach:
    """A working set, prepared so that most pairs of agents are told apart by two set operations."""

    def __init__(self, presence: Presence) -> None:
        self.presence = presence
        self.paths = frozenset(presence.working_set)
        self.above = {EVERYTHING, *(folder for path in self.paths for folder in with_folders(path))}
        self.globs = [path for path in self.paths if is_glob(path)]

    def within(self, other: "_Reach") -> set[str]:
        """Those of its paths that the other's files, folders or globs contain."""
        patterns = [*(self.above & other.paths), *other.globs]
        return {path for pattern in patterns for path in self.paths if matches(pattern, path)}


def collisions(live: Iterable[Presence]) -> Iterator[Collision]:
    """One for each pair of agents that collide."""
    return filter(None, (_between(one, other) for one, other in combinations(_mutating(live), 2)))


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


def _between(one: _Reach, other: _Reach) -> Collision | None:
    """The closest overlap wins. A parent shares its worktree and blocks with its sub-agents on purpose."""
    a, b = one.presence, other.presence
    if a.brain_id != b.brain_id:
        return None
    if shared := one.within(other) | other.within(one):
        kind = Overlap.PATH
    elif (a.parent or a.agent_id) == (b.parent or b.agent_id):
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
