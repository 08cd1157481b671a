"""The board: missions by where they stand, with the latest delegations."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from msgspec.structs import replace

from remit.domain.brains.sight import Sight
from remit.domain.callers import Caller
from remit.domain.instants import Instant
from remit.domain.missions.derived_state import BY_URGENCY, MissionState
from remit.domain.missions.state import Mission
from remit.domain.values import Value
from remit.projections.board import Board, BoardGroup
from remit.projections.brains import Brains
from remit.projections.delegations import Delegations
from remit.service.app import App
from remit.service.brains.binding import bind, sight
from remit.service.ports.log import At, View
from remit.service.queries.delegations import Listed
from remit.service.queries.mission_states import MissionStates, MissionSummary, reading_states
from remit.service.queries.questions import questions

GROUP_LIMIT = 200
RECENT = 20
"""How many landed missions and graded delegations show. They need nothing from anyone."""
_OLDEST_FIRST = (MissionState.NEEDS_YOU, MissionState.WAITING, MissionState.MERGED)

BrainNames = Mapping[str, str]
"""The brains that a view covers: the name of each, by its id."""


class StateGroup(Value, frozen=True):
    """The first missions that are in one state, and how many are in all."""

    state: MissionState
    missions: list[MissionSummary]
    count: int


class BoardView(Value, frozen=True):
    missions: list[MissionSummary]
    """By state, with what needs the owner first."""
    delegations: list[Listed]
    bell: int
    archived: int
    left_out: int
    """Missions beyond the limit, or withheld by isolation."""
    excluded_count: int
    """Brains left out by isolation."""
    non_claims: list[str]
    now: Instant


def board(app: App, caller: Caller, *, all_brains: bool = False, limit: int = GROUP_LIMIT, at: At = None) -> BoardView:
    """Give the board of the caller's brain, or of every brain that the caller may see."""
    # A checkout is bound even for all brains, since it may be a new clone of an isolated one.
    here = None if all_brains and not app.places.locate(caller.cwd) else bind(app, caller).brain.brain_id
    own = None if all_brains else here
    with reading_states(app, at) as states:
        view = states.view
        seen = sight(app, view, caller)
        names, excluded = brains_in_sight(view, seen, own)
        delegations, recent = view.of(Delegations), min(limit, RECENT)
        stored, listed = view.of(Board), [group for group in BoardGroup if group is not BoardGroup.ARCHIVED]
        limits = {group: recent if group is BoardGroup.LANDED else limit for group in listed}
        latest = [each for group, most in limits.items() for each in stored.in_group(names, group, most)]
        groups = grouped(states, (each for each in latest if seen.shows(each.mission_id)), lambda _: len(latest))
        live = [row for brain_id in names for row in delegations.live(brain_id, view.now, limit)]
        graded = [row for brain_id in names for row in delegations.graded_after(brain_id, limit=RECENT)]
        rows = live[:limit] + sorted(graded, key=lambda row: -(row.debriefed_position or 0))[:recent]
        missions = [mission for group in groups for mission in group.missions]
        rows = [row for row in rows if seen.shows(row.delegation_id)]
        return BoardView(
            missions=missions,
            delegations=[Listed.of(row, names[row.brain_id], view.now) for row in rows],
            bell=bell(view, names),
            archived=archived(view, names),
            left_out=stored.count(names, *listed) - len(missions),
            excluded_count=excluded,
            non_claims=states.sections.dropped,
            now=view.now,
        )


def brains_in_sight(view: View, seen: Sight, only: str | None = None) -> tuple[dict[str, str], int]:
    """Name the brains that a view covers, of all or `only` one, and count those that isolation leaves out."""
    wanted = [brain for brain in view.of(Brains).all() if only in (None, brain.brain_id)]
    names = {brain.brain_id: brain.name for brain in wanted if seen.sees(brain.brain_id)}
    return names, sum(not (brain.rejoined or brain.brain_id in names) for brain in wanted)


def grouped(
    states: MissionStates, missions: Iterable[Mission], limit: Callable[[MissionState], int]
) -> list[StateGroup]:
    """Group missions by their state, with what needs the owner first. Those that wait longest lead, else the newest."""
    by_state = defaultdict(list)
    for mission in states.current(sorted(missions, key=lambda each: each.updated_at)):
        by_state[states.state(mission)].append(mission)
    groups = []
    for state in filter(by_state.__contains__, BY_URGENCY):
        ordered = by_state[state] if state in _OLDEST_FIRST else by_state[state][::-1]
        groups.append(StateGroup(state, list(map(states.summary, ordered[: limit(state)])), len(ordered)))
    return groups


def with_receipts(states: MissionStates, names: BrainNames, limit: int) -> list[StateGroup]:
    """Group the latest missions that have a receipt. The older ones are counted with the last group."""
    stored = states.view.of(Board)
    latest = stored.in_group(names, BoardGroup.LANDED, limit)
    groups, older = grouped(states, latest, lambda _: limit), stored.count(names, BoardGroup.LANDED) - len(latest)
    return [*groups[:-1], *(replace(last, count=last.count + older) for last in groups[-1:])]


def bell(view: View, brain_ids: Collection[str]) -> int:
    """Count the candidates and the questions that wait for the owner."""
    return view.of(Board).count(brain_ids, BoardGroup.WAITING) + len(questions(view, brain_ids))


def archived(view: View, brain_ids: Iterable[str]) -> int:
    return view.of(Board).count(brain_ids, BoardGroup.ARCHIVED)
