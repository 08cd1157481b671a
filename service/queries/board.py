"""The board, and one mission in full."""

from msgspec.structs import asdict

from remit.domain.callers import Caller
from remit.domain.gates import GateRun
from remit.domain.instants import Instant
from remit.domain.memory.distillate import Distillate
from remit.domain.missions.events import GateRan
from remit.domain.missions.letters import Letter
from remit.domain.missions.state import Mission
from remit.domain.values import Value
from remit.projections.board import Board, Shelf
from remit.projections.brains import Brains
from remit.projections.delegations import Delegations
from remit.service.app import App
from remit.service.brains.binding import bind, sight
from remit.service.memory.distilling import distillate_of
from remit.service.missions.lookup import letters_of
from remit.service.ports.log import At, View
from remit.service.queries.delegations import Listed

SHELF_LIMIT = 200
RECENT = 20
"""Landed missions and graded delegations need nothing from anyone, so only the latest show."""


class MissionSummary(Mission, frozen=True, kw_only=True):
    brain: str

    @staticmethod
    def of(mission: Mission, brain: str) -> "MissionSummary":
        return MissionSummary(**asdict(mission), brain=brain)


class BoardView(Value, frozen=True):
    missions: list[MissionSummary]
    """Waiting first, then open, failed and landed."""
    delegations: list[Listed]
    bell: int
    archived: int
    left_out: int
    """Missions beyond the limit."""
    excluded_count: int
    """Brains left out by isolation."""
    now: Instant


class MissionView(MissionSummary, frozen=True, kw_only=True):
    letters: list[Letter]
    gate_runs: list[GateRun]
    distillate: Distillate | None


def board(app: App, caller: Caller, *, all_brains: bool = False, limit: int = SHELF_LIMIT, at: At = None) -> BoardView:
    # A checkout is bound even for all brains, since it may be a new clone of an isolated one.
    here = None if all_brains and not app.places.locate(caller.cwd) else bind(app, caller).brain.brain_id
    own = None if all_brains else here
    with app.log.read(at) as view:
        seen = sight(app, view, caller)
        wanted = {brain.brain_id: brain.name for brain in view.of(Brains).all() if own in (None, brain.brain_id)}
        names = {brain_id: name for brain_id, name in wanted.items() if seen.sees(brain_id)}
        return board_of(view, names, limit, excluded_count=len(wanted) - len(names))


def board_of(view: View, names: dict[str, str], limit: int, excluded_count: int = 0) -> BoardView:
    """The board of the brains in `names`, which maps their ids to their names."""
    missions, delegations = view.of(Board), view.of(Delegations)
    limits = {Shelf.WAITING: limit, Shelf.OPEN: limit, Shelf.FAILED: limit, Shelf.LANDED: min(limit, RECENT)}
    shown = [mission for shelf, most in limits.items() for mission in missions.shelved(names, shelf, most)]
    live = [row for brain_id in names for row in delegations.live(brain_id, view.now, limit)]
    graded = [row for brain_id in names for row in delegations.graded_after(brain_id, limit=RECENT)]
    rows = live[:limit] + sorted(graded, key=lambda row: -(row.debriefed_position or 0))[: min(limit, RECENT)]
    return BoardView(
        missions=[MissionSummary.of(mission, names[mission.brain_id]) for mission in shown],
        delegations=[Listed.of(row, names[row.brain_id], view.now) for row in rows],
        bell=missions.count(names, Shelf.WAITING),
        archived=missions.count(names, Shelf.ARCHIVED),
        left_out=missions.count(names, *limits) - len(shown),
        excluded_count=excluded_count,
        now=view.now,
    )


def mission_view(view: View, mission: Mission) -> MissionView:
    return MissionView(
        **asdict(mission),
        brain=view.of(Brains)[mission.brain_id].name,
        letters=letters_of(view, mission.mission_id),
        gate_runs=[event.run for event in view.events(mission.mission_id) if isinstance(event, GateRan)],
        distillate=distillate_of(view, mission.mission_id),
    )
