"""Giving a mission a brief, and others to wait for."""

from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from remit.domain.instants import Instant
from remit.domain.missions.events import (
    Assignment,
    MissionAssigned,
    MissionEvent,
    MissionStacked,
    Opener,
    Stack,
    TurnTaken,
)
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal

Lookup = Callable[[str], Mission]
"""Gives the mission with an id, or the retry that has taken its place."""


def assignment_in(events: Iterable[object]) -> Assignment:
    """Read what a mission was last assigned from its events. A brief can be long, so no index holds it."""
    assigned = [event.assignment for event in events if isinstance(event, MissionAssigned)]
    return assigned[-1] if assigned else Assignment()


def given(brief: str | None, before: Sequence[Mission]) -> Assignment:
    """Make the assignment of a mission that is opened by hand. After a plan's task, it joins that plan."""
    plan_id = next((each.plan_id for each in before if each.plan_id), None)
    return Assignment(brief, tuple(dict.fromkeys(each.mission_id for each in before)), plan_id=plan_id)


def is_other_work(holder: Mission, assignment: Assignment) -> bool:
    """Whether an assignment is for a new mission, though the caller's branch has one. A hook's only holds the place."""
    if holder.mission_id in assignment.after:
        return True
    return assignment != Assignment() and holder.origin is not Opener.HOOK


def assign(
    mission: Mission, had: Assignment, given: Assignment, find: Lookup, by: str | None, at: Instant
) -> list[MissionAssigned]:
    """Add what is given to what the mission had. A new brief replaces the old."""
    after = tuple(dict.fromkeys((*had.after, *given.after)))
    for name in given.after:
        if path := path_between(find(name), mission.mission_id, find):
            raise cycle([mission.mission_id, *path])
    whole = replace(given, brief=given.brief or had.brief, after=after, plan_id=had.plan_id or given.plan_id)
    whole = replace(whole, paths=given.paths or had.paths, fences=given.fences or had.fences)
    return [] if whole == had else [MissionAssigned(mission.mission_id, mission.brain_id, whole, by, at=at)]


def stacked(mission: Mission, stack: Stack, at: Instant) -> MissionStacked:
    return MissionStacked(mission.mission_id, mission.brain_id, stack, at=at)


def require_unreplaced(failed: Mission, find: Lookup) -> None:
    """Refuse a second retry of a task. Only one mission can have its place."""
    if failed.is_linked and (retry_id := find(failed.mission_id).mission_id) != failed.mission_id:
        message = f"It was retried already, and {retry_id} has its place."
        raise Refusal(Code.ALREADY_CLAIMED, message, f"See `remit mission show {retry_id}`.", mission_id=retry_id)


def inherited(retry: Mission, failed_events: Iterable[object], at: Instant) -> list[MissionEvent]:
    """Give a retry the brief, the predecessors and the turns of the mission that failed, and what its work is on."""
    kept = (each for each in failed_events if isinstance(each, MissionAssigned | TurnTaken | MissionStacked))
    return [replace(each, mission_id=retry.mission_id, brain_id=retry.brain_id, at=at) for each in kept]


def path_between(later: Mission, earlier_id: str, find: Lookup) -> list[str]:
    """List the missions through which `later` comes after the other, both included. It is empty if it does not."""
    paths, seen = [[later]], {later.mission_id}
    for path in paths:
        if (last := path[-1]).mission_id == earlier_id:
            return [each.mission_id for each in path]
        for before in map(find, (*last.after, *last.behind)):
            if before.mission_id not in seen:
                seen.add(before.mission_id)
                paths.append([*path, before])
    return []


def cycle(names: Sequence[str]) -> Refusal:
    """Refuse tasks that wait for each other. The first name is also the last."""
    message = f"These wait for each other, so none could start: {' after '.join(names)}."
    return Refusal(Code.INVALID_INPUT, message, "Take one `after` out.", cycle=list(names))
