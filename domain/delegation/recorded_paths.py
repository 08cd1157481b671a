"""Which of a large change's paths its event lists. The rest are counted by class, so the grade stays exact."""

from collections import Counter

from msgspec import json
from msgspec.structs import replace

from remit.domain.delegation.grades import GradedPath, PathClass, Seen
from remit.domain.delegation.grading import classify
from remit.domain.delegation.packet import Packet
from remit.domain.limits import first_within
from remit.domain.paths import covering

MAX_PATHS_BYTES = 32_000
MAX_LIST_BYTES = 1_500
MAX_DOUBTS_BYTES = 3_000
FIRST_OF_EACH_CLASS = 10
_LISTS = ("uncharged", "drifted", "siblings", "set_aside", "written_outside")
_MORE_DOUBTS = "There are more such doubts."
_WORST_FIRST = (PathClass.BREACH, PathClass.UNPREDICTED, PathClass.DEPENDENT_CONTACT)


def for_the_log(packet: Packet, seen: Seen) -> Seen:
    """Shorten every list of what was seen, so that the event stays under 50 KB."""
    room, listed, unlisted = MAX_PATHS_BYTES, set(), Counter(seen.unlisted)
    for graded in _most_telling_first(packet, [classify(change, packet) for change in seen.changes]):
        # An event holds a path as a change, as graded, and in up to two of the grade's lists.
        size = len(json.encode(graded)) + len(json.encode(graded.path)) * 3 + len('{"path":,"status":"modified"},,,,')
        if size <= room:
            room -= size
            listed.add(graded.path)
        else:
            unlisted[graded.path_class] += 1
    doubts = first_within(seen.doubts, MAX_DOUBTS_BYTES)
    return replace(
        seen,
        changes=tuple(change for change in seen.changes if change.path in listed),
        unlisted=dict(unlisted),
        doubts=doubts if doubts == seen.doubts else (*doubts, _MORE_DOUBTS),
        **{name: _first(getattr(seen, name)) for name in _LISTS},
    )


def _first(texts: tuple[str, ...]) -> tuple[str, ...]:
    """Keep at least one, since a caveat rests on there being any."""
    return first_within(texts, MAX_LIST_BYTES) or tuple(text[: MAX_LIST_BYTES // 6] for text in texts[:1])


def _most_telling_first(packet: Packet, paths: list[GradedPath]) -> list[GradedPath]:
    """A few of each class, then those that the map is graded by or the task ruled out, then the worst."""
    named = {*(anchor.path for anchor in packet.anchors), *packet.expected_change, *packet.known_static_dependents}
    met: Counter[PathClass] = Counter()

    def rank(graded: GradedPath) -> tuple[bool, bool, int]:
        met[graded.path_class] += 1
        matters = graded.path in named or covering(packet.scope.ruled_out, graded.path)
        harm = (*_WORST_FIRST, graded.path_class).index(graded.path_class)
        return met[graded.path_class] > FIRST_OF_EACH_CLASS, not matters, harm

    return sorted(paths, key=rank)
