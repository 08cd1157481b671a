"""The step that ends the missions that have gone silent."""

from remit.domain.missions.state import Mission
from remit.domain.sweep.silence import CLOSING_LETTER, is_attended, silent_before
from remit.projections.attempts import Attempts
from remit.projections.board import Board, Shelf
from remit.projections.brains import Brains
from remit.projections.rows import key
from remit.service.app import App
from remit.service.missions.lifecycle import append_letter
from remit.service.ports.log import View
from remit.service.presences import live


def silent(app: App, view: View) -> list[Mission]:
    """A waiting candidate is on another shelf: only the owner ends that."""
    missions, cutoff = view.of(Board).missions, silent_before(view.now)
    shelves = (key(brain.brain_id, Shelf.OPEN) for brain in view.of(Brains).all())
    found = [mission for shelf in shelves for mission in missions.range(shelf, shelf + cutoff)]
    present = live(app, view) if found else []
    return [m for m in found if not (is_attended(m, present) or view.of(Attempts).open_for(m.mission_id))]


def close_silent(app: App) -> list[Mission]:
    with app.log.read() as view:
        found = silent(app, view)
    closed = []
    for mission in found:
        with app.log.transaction() as log:
            if log.of(Board)[mission.mission_id] == mission and not log.of(Attempts).open_for(mission.mission_id):
                closed.append(append_letter(app, log, mission.mission_id, CLOSING_LETTER))
    return closed
