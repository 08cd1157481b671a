"""The first page: what waits for the owner, who is working, and the board."""

from itertools import islice

from remit.adapters.hall.visits import Context, Visit
from remit.domain.attempts.events import Opinion
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.missions.state import Mission
from remit.domain.presences.collisions import first_collisions
from remit.domain.presences.events import Collision, Presence
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.board import Board, Shelf
from remit.service.presences import live
from remit.service.queries import runner_work as attempts
from remit.service.queries.already_merged import Arrival
from remit.service.queries.landing_preview import LandingPreview, LandingPreviews
from remit.service.queries.reports import ListedReport, recurrences

CANDIDATES = 12
ARRIVALS = 100
"""For one press of "Stamp all", since each receipt's stamp names them all."""
PRESENCES = 30
COLLISIONS = 8
SHELF = 8


class Card(Value, frozen=True):
    prospect: LandingPreview
    opinion: Opinion | None
    cost_usd: float | None


class Offers(Value, frozen=True):
    cards: list[Card]
    cards_left_out: int
    arrivals: list[Arrival]
    arrivals_left_out: int


class Column(Value, frozen=True):
    shelf: Shelf
    missions: list[Mission]
    count: int


class Room(Value, frozen=True):
    presences: list[Presence]
    count: int
    collisions: list[Collision]
    collisions_left_out: int


def tray(visit: Visit) -> Context:
    view, read = visit.view, visit.sections.read
    return {
        "offers": read("the tray", lambda: _offers(visit)),
        "busy": visit.hall.jobs.busy_with(),
        "held": read("waiting charters", lambda: _held(visit)),
        "recurred": read("recurrences", lambda: _recurred(visit)),
        "most_held": visit.limit(SHELF),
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


def _offers(visit: Visit) -> Offers:
    """Work that has arrived takes no card, and so hides none that needs a decision."""
    view, board, prospects = visit.view, visit.view.of(Board), LandingPreviews(visit.app, visit.view)
    arrivals = [arrival for brain in visit.brains for arrival in visit.hall.arrivals.of(view, brain, prospects)]
    arrived, limit = {arrival.mission.mission_id for arrival in arrivals}, visit.limit(CANDIDATES)
    newest = board.shelved(visit.brain_ids, Shelf.WAITING, limit + len(arrived))
    cards = [
        Card(prospects.of(mission), attempts.opinion_on(view, mission), attempts.mission_cost(view, mission.mission_id))
        for mission in islice((mission for mission in newest if mission.mission_id not in arrived), limit)
    ]
    undecided = board.count(visit.brain_ids, Shelf.WAITING) - len(arrived)
    return Offers(cards, undecided - len(cards), arrivals[:ARRIVALS], len(arrivals[ARRIVALS:]))


def _held(visit: Visit) -> list[attempts.Waiting]:
    """Those that will start by themselves need nothing of the owner."""
    waiting = attempts.waiting(visit.app, visit.view, visit.brain_ids)
    return [each for each in waiting if each.wait.code not in ("queued", "next_sweep")]


def _recurred(visit: Visit) -> list[ListedReport]:
    found = recurrences(visit.app, visit.view, OWNERS_SIGHT)
    return [report for report in found if report.brain_id in visit.brain_ids]


def _room(visit: Visit) -> Room:
    present = live(visit.app, visit.view, visit.chosen.brain_id if visit.chosen else None)
    colliding, left_out = first_collisions(present, visit.limit(COLLISIONS))
    named = {agent for collision in colliding for agent in collision.agents}
    present.sort(key=lambda presence: presence.agent_id not in named)
    return Room(present[: visit.limit(PRESENCES)], len(present), colliding, left_out)


def _columns(visit: Visit) -> list[Column]:
    board, brains = visit.view.of(Board), visit.brain_ids
    return [
        Column(shelf, board.shelved(brains, shelf, visit.limit(SHELF)), board.count(brains, shelf))
        for shelf in (Shelf.OPEN, Shelf.FAILED, Shelf.LANDED)
    ]
