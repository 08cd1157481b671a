"""Which of a large change's paths the log lists. The rest are counted by class, so the grade stays exact.

Every breach is listed: those that the grade's event has no room for follow it in events of their own.
"""

from collections import Counter
from collections.abc import Sequence

from msgspec import json
from msgspec.structs import replace

from remit.domain.delegation.changes import Change
from remit.domain.delegation.events import BreachesListed, Debriefed, Graded
from remit.domain.delegation.grades import OUT_OF_SCOPE, GradedPath, PathClass, Seen
from remit.domain.delegation.grading import classify, grade_of_paths
from remit.domain.delegation.map_grading import named_by
from remit.domain.delegation.packet import Packet
from remit.domain.limits import first_within
from remit.domain.paths import covering

MAX_PATHS_BYTES = 32_000
MAX_LIST_BYTES = 1_500
MAX_DOUBTS_BYTES = 3_000
FIRST_OF_EACH_CLASS = 10
_LISTS = ("uncharged", "drifted", "siblings", "set_aside", "written_outside")
_MORE_DOUBTS = "There are more such doubts."
_WORST_FIRST = (PathClass.BREACH, *OUT_OF_SCOPE)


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


def list_breaches(packet: Packet, event: Graded, changes: Sequence[Change]) -> list[BreachesListed]:
    """The events that follow a grade of `changes`, with the breaches that it left out."""
    listed = {graded.path for graded in event.grade.paths}
    left_out = (classify(change, packet) for change in changes if change.path not in listed)
    pages: list[list[GradedPath]] = []
    room = 0
    for graded in (each for each in left_out if each.path_class is PathClass.BREACH):
        if (size := len(json.encode(graded)) + 1) > room:
            pages.append([])
            room = MAX_PATHS_BYTES
        pages[-1].append(graded)
        room -= size
    return [BreachesListed(event.delegation_id, event.brain_id, tuple(page), at=event.at) for page in pages]


def with_breaches(packet: Packet, outcome: Debriefed, breaches: Sequence[GradedPath]) -> Debriefed:
    """Put back into a recorded grade the breaches that were listed after it."""
    paths = tuple(sorted((*outcome.grade.paths, *breaches), key=lambda graded: graded.path))
    unlisted = {kind: count for kind, count in outcome.seen.unlisted.items() if kind is not PathClass.BREACH}
    seen = replace(outcome.seen, changes=tuple(Change(each.path, each.status) for each in paths), unlisted=unlisted)
    whole = grade_of_paths(packet, seen, paths)
    grade = replace(outcome.grade, paths=paths, conformance=whole.conformance, map_grade=whole.map_grade)
    return replace(outcome, seen=seen, grade=grade)


def _first(texts: tuple[str, ...]) -> tuple[str, ...]:
    """Keep at least one, since a caveat rests on there being any."""
    return first_within(texts, MAX_LIST_BYTES) or tuple(text[: MAX_LIST_BYTES // 6] for text in texts[:1])


def _most_telling_first(packet: Packet, paths: list[GradedPath]) -> list[GradedPath]:
    """A few of each class, then those that the map is graded by or the task ruled out, then the worst."""
    named = named_by(packet)
    met: Counter[PathClass] = Counter()

    def rank(graded: GradedPath) -> tuple[bool, bool, int]:
        met[graded.path_class] += 1
        matters = graded.path in named or covering(packet.scope.ruled_out, graded.path)
        harm = (*_WORST_FIRST, graded.path_class).index(graded.path_class)
        return met[graded.path_class] > FIRST_OF_EACH_CLASS, not matters, harm

    return sorted(paths, key=rank)
