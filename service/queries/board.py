"""The board: missions by where they stand, with the latest delegations."""

from collections.abc import Iterable, Mapping

from remit.domain.brains.sight import Sight
from remit.domain.callers import Caller
from remit.domain.instants import Instant
from remit.domain.values import Value
from remit.projections.board import Board, BoardGroup
from remit.projections.brains import Brains
from remit.projections.delegations import Delegations
from remit.service.app import App
from remit.service.brains.binding import bind, sight
from remit.service.ports.log import At, View
from remit.service.queries.delegations import Listed
from remit.service.queries.mission_states import MissionStates, MissionSummary

GROUP_LIMIT = 200
RECENT = 20
"""How many landed missions and graded delegations show. They need nothing from anyone."""

BrainNames = Mapping[str, str]
"""The brains that a view covers: the name of each, by its id."""


class Column(Value, frozen=True):
    """The latest missions of one group, and how many it holds in all."""

    group: BoardGroup
    missions: list[MissionSummary]
    count: int


class BoardView(Value, frozen=True):
    missions: list[MissionSummary]
    """Waiting first, then open, failed and landed."""
    delegations: list[Listed]
    bell: int
    archived: int
    left_out: int
    """Missions beyond the limit, or withheld by isolation."""
    excluded_count: int
    """Brains left out by isolation."""
    now: Instant


def board(app: App, caller: Caller, *, all_brains: bool = False, limit: int = GROUP_LIMIT, at: At = None) -> BoardView:
    """Give the board of the caller's brain, or of every brain that the caller may see."""
    # A checkout is bound even for all brains, since it may be a new clone of an isolated one.
    here = None if all_brains and not app.places.locate(caller.cwd) else bind(app, caller).brain.brain_id
    own = None if all_brains else here
    with app.log.read(at) as view:
        seen = sight(app, view, caller)
        names, excluded = brains_in_sight(view, seen, own)
        delegations, recent = view.of(Delegations), min(limit, RECENT)
        limits = {
            BoardGroup.WAITING: limit,
            BoardGroup.OPEN: limit,
            BoardGroup.FAILED: limit,
            BoardGroup.LANDED: recent,
        }
        states = MissionStates(app, view)
        columns = [column(states, names, group, most) for group, most in limits.items()]
        live = [row for brain_id in names for row in delegations.live(brain_id, view.now, limit)]
        graded = [row for brain_id in names for row in delegations.graded_after(brain_id, limit=RECENT)]
        rows = live[:limit] + sorted(graded, key=lambda row: -(row.debriefed_position or 0))[:recent]
        missions = [mission for each in columns for mission in each.missions if seen.shows(mission.mission_id)]
        rows = [row for row in rows if seen.shows(row.delegation_id)]
        return BoardView(
            missions=missions,
            delegations=[Listed.of(row, names[row.brain_id], view.now) for row in rows],
            bell=columns[0].count,
            archived=archived(view, names),
            left_out=sum(each.count for each in columns) - len(missions),
            excluded_count=excluded,
            now=view.now,
        )


def brains_in_sight(view: View, seen: Sight, only: str | None = None) -> tuple[dict[str, str], int]:
    """Name the brains that a view covers, of all or `only` one, and count those that isolation leaves out."""
    wanted = [brain for brain in view.of(Brains).all() if only in (None, brain.brain_id)]
    names = {brain.brain_id: brain.name for brain in wanted if seen.sees(brain.brain_id)}
    return names, len(wanted) - len(names)


def column(states: MissionStates, names: BrainNames, group: BoardGroup, limit: int) -> Column:
    missions = states.view.of(Board)
    latest = [states.summary(each) for each in missions.in_group(names, group, limit)]
    return Column(group, latest, missions.count(names, group))


def other_columns(states: MissionStates, names: BrainNames, limit: int) -> list[Column]:
    """Give the columns of missions that do not wait for the owner's stamp."""
    return [column(states, names, group, limit) for group in (BoardGroup.OPEN, BoardGroup.FAILED, BoardGroup.LANDED)]


def bell(view: View, brain_ids: Iterable[str]) -> int:
    """Count the candidates that wait for the owner."""
    return view.of(Board).count(brain_ids, BoardGroup.WAITING)


def archived(view: View, brain_ids: Iterable[str]) -> int:
    return view.of(Board).count(brain_ids, BoardGroup.ARCHIVED)
