"""The first page: what waits for the owner, who is working, and the board."""

from itertools import islice

from remit.adapters.hall.visits import Context, Visit
from remit.domain.attempts.events import Opinion
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.missions.mission import Mission
from remit.domain.presences.collisions import collisions
from remit.domain.presences.events import Collision, Presence
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.board import Board, Shelf
from remit.service.attempts import views as attempts
from remit.service.owner.prospects import Prospect, Prospects
from remit.service.presences import live
from remit.service.reports.reading import ListedReport, recurrences

CANDIDATES = 12
PRESENCES = 30
COLLISIONS = 8
SHELF = 8


class Card(Value, frozen=True):
    prospect: Prospect
    opinion: Opinion | None
    cost_usd: float | None


class Column(Value, frozen=True):
    shelf: Shelf
    missions: list[Mission]
    count: int


class Room(Value, frozen=True):
    presences: list[Presence]
    count: int
    collisions: list[Collision]


def tray(visit: Visit) -> Context:
    view, read = visit.view, visit.sections.read
    return {
        "cards": read("the tray", lambda: _cards(visit)),
        "waiting": read("the count of candidates", lambda: view.of(Board).count(visit.brain_ids, Shelf.WAITING)),
        "busy": visit.hall.desk.busy_with(),
        "held": read("waiting charters", lambda: _held(visit)),
        "recurred": read("recurrences", lambda: _recurred(visit)),
        "room": read("the presences", lambda: _room(visit)),
        "columns": read("the board", lambda: _columns(visit)),
        "archived": read("the archive", lambda: view.of(Board).count(visit.brain_ids, Shelf.ARCHIVED)),
        "blocks": read("the blocks", lambda: block_names(visit)) or {},
        "spend": read("the spend", lambda: attempts.spend(view, OWNERS_SIGHT)),
        "last_position": view.present.head.position,
    }


def block_names(visit: Visit) -> dict[str, str]:
    blocks = visit.view.of(Blocks)
    return {block.block_id: block.name for brain_id in visit.names for block in blocks.of_brain(brain_id)}


def _cards(visit: Visit) -> list[Card]:
    view, prospects = visit.view, Prospects(visit.app, visit.view)
    return [
        Card(prospects.of(mission), attempts.opinion_on(view, mission), attempts.mission_cost(view, mission.mission_id))
        for mission in view.of(Board).shelved(visit.brain_ids, Shelf.WAITING, visit.limit(CANDIDATES))
    ]


def _held(visit: Visit) -> list[attempts.Waiting]:
    """Those that will start by themselves need nothing of the owner."""
    waiting = attempts.waiting(visit.app, visit.view, visit.brain_ids)
    return [each for each in waiting if each.wait.code not in ("queued", "next_sweep")][: visit.limit(SHELF)]


def _recurred(visit: Visit) -> list[ListedReport]:
    found = recurrences(visit.app, visit.view, OWNERS_SIGHT)
    return [report for report in found if report.brain_id in visit.brain_ids][: visit.limit(SHELF)]


def _room(visit: Visit) -> Room:
    present = live(visit.app, visit.view, visit.chosen.brain_id if visit.chosen else None)
    colliding = list(islice(collisions(present), visit.limit(COLLISIONS)))
    named = {agent for collision in colliding for agent in collision.agents}
    present.sort(key=lambda presence: presence.agent_id not in named)
    return Room(present[: visit.limit(PRESENCES)], len(present), colliding)


def _columns(visit: Visit) -> list[Column]:
    board, brains = visit.view.of(Board), visit.brain_ids
    return [
        Column(shelf, board.shelved(brains, shelf, visit.limit(SHELF)), board.count(brains, shelf))
        for shelf in (Shelf.OPEN, Shelf.FAILED, Shelf.LANDED)
    ]
