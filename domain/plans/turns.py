"""Tasks that change the same file take turns, so that a conflict is avoided before it is paid for."""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import TopologicalSorter

from remit.domain.instants import Instant
from remit.domain.missions.events import TurnTaken
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.domain.plans.dependencies import Dependencies

MAX_PATHS_NAMED = 10


def expected_turns(
    tasks: Sequence[Mission], expected: Mapping[str, Sequence[str]], dependencies: Dependencies, at: Instant
) -> list[TurnTaken]:
    """Put each task that has not begun behind the last one before it whose packet expects to change the same file.

    A turn only ever points back in an order that all dependencies allow, so it makes no cycle.
    """
    before = {task.mission_id: {each.mission_id for each in dependencies.ancestors(task)} for task in tasks}
    last_to_change: dict[str, str] = {}
    turns = []
    for task in _in_order([each for each in tasks if not each.phase.final], before):
        name, shared = task.mission_id, dict[str, list[str]]()
        before[name] = before[name].union(*(before.get(each, ()) for each in before[name]))
        for path in expected[name]:
            if path in last_to_change:
                shared.setdefault(last_to_change[path], []).append(path)
            last_to_change[path] = name
        for earlier in sorted(shared, key=lambda each: -len(before[each])) if task.phase is Phase.JUDGING else ():
            if earlier not in before[name]:
                turns.append(_turn(task, earlier, shared[earlier], at))
                before[name] |= {earlier, *before[earlier]}
    return turns


def unexpected_turn(
    finished: Mission, others: Iterable[Mission], dependencies: Dependencies, at: Instant
) -> list[TurnTaken]:
    """Put a task behind the waiting ones that turned out to change the same files, so that both can land."""
    own = set(finished.candidate.paths if finished.candidate else ())
    related, turns = {finished.mission_id, *(each.mission_id for each in dependencies.ancestors(finished))}, []
    for other in others:
        shared = sorted(own.intersection(other.candidate.paths if other.candidate else ()))
        if not shared or other.phase is not Phase.MERGE_WAIT or other.mission_id in related:
            continue
        if all(each.mission_id != finished.mission_id for each in dependencies.ancestors(other)):
            turns.append(_turn(finished, other.mission_id, shared, at))
    return turns


def depths(before: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """Count, for each task, the longest chain of tasks before it. A name that is no task's does not count."""
    found: dict[str, int] = {}
    for name in filter(before.__contains__, TopologicalSorter(before).static_order()):
        found[name] = max((found[each] + 1 for each in before[name] if each in found), default=0)
    return found


def _in_order(tasks: Sequence[Mission], before: Mapping[str, set[str]]) -> list[Mission]:
    """Keep the order in which tasks were written, but put each after all that it depends on."""
    left, ordered = {each.mission_id: each for each in tasks}, []
    while left:
        ordered.append(left.pop(next(name for name in left if before[name].isdisjoint(left))))
    return ordered


def _turn(task: Mission, behind: str, paths: Sequence[str], at: Instant) -> TurnTaken:
    return TurnTaken(task.mission_id, task.brain_id, behind, tuple(paths[:MAX_PATHS_NAMED]), at=at)
