"""What each slot of the cockpit reads."""

from collections.abc import Callable
from typing import NamedTuple

from remit.domain.callers import Caller
from remit.domain.delegation.grades import Verdict
from remit.domain.memory.state import MEDULLA
from remit.domain.missions.state import Mission
from remit.domain.notes import ClaimKind
from remit.domain.orientation import panels
from remit.domain.orientation.cockpit import MAX_LINES, Slot
from remit.domain.orientation.panels import Panel
from remit.domain.presences.collisions import first_collisions
from remit.projections.blocks import Blocks
from remit.projections.board import Board, Shelf
from remit.projections.calibration import Calibrations
from remit.projections.delegations import Delegations
from remit.service import home
from remit.service.app import App
from remit.service.brains.binding import Binding, sight
from remit.service.brains.proof import gate_of
from remit.service.memory.reader import ClaimReader
from remit.service.ports.log import View
from remit.service.presences import live
from remit.service.queries.claims import claims_on
from remit.service.queries.portfolio import portfolio_of


class Surroundings(NamedTuple):
    app: App
    caller: Caller
    binding: Binding
    view: View

    @property
    def brain_id(self) -> str:
        return self.binding.brain.brain_id

    def shelf(self, shelf: Shelf) -> tuple[list[Mission], int]:
        board = self.view.of(Board)
        return board.shelved([self.brain_id], shelf, MAX_LINES), board.count([self.brain_id], shelf)

    def reader(self) -> ClaimReader:
        return ClaimReader(self.app, self.view, sight(self.app, self.view, self.caller), self.binding.checkout.root)


def _tray(around: Surroundings) -> Panel:
    return panels.tray(*around.shelf(Shelf.WAITING))


def _map(around: Surroundings) -> Panel:
    return panels.block_map(around.view.of(Blocks).of_brain(around.brain_id))


def _missions(around: Surroundings) -> Panel:
    (going, open_count), (failed, failed_count) = around.shelf(Shelf.OPEN), around.shelf(Shelf.FAILED)
    archived = around.view.of(Board).count([around.brain_id], Shelf.ARCHIVED)
    return panels.missions(going + failed, open_count, failed_count, archived)


def _health(around: Surroundings) -> Panel:
    app, binding = around.app, around.binding
    gate = gate_of(app, binding.brain, None, binding.checkout.root)
    warm = app.codemap.is_warm(binding.checkout)
    return panels.health(gate, indexed=warm, paused=home.is_paused(around.view), isolated=binding.brain.isolated)


def _trust(around: Surroundings) -> Panel:
    return panels.trust(around.view.of(Calibrations).of(around.brain_id))


def _memories(around: Surroundings) -> Panel:
    reader = around.reader()
    own = sum(reader.claims.count(around.brain_id, kind) for kind in ClaimKind)
    # One by one, since a stored count would include what was promoted from a brain that is isolated now.
    shared = sum(claim.stands and reader.reaches(claim) for claim in reader.claims.descending(MEDULLA))
    return panels.memories(claims_on(reader, [around.brain_id, MEDULLA], MAX_LINES).claims, own, shared)


def _drift(around: Surroundings) -> Panel:
    """Where the work has parted from the map: blocks about to change, and recent diffs that left their packets."""
    pending = [block for block in around.view.of(Blocks).of_brain(around.brain_id) if block.pending]
    recent = around.view.of(Delegations).graded_after(around.brain_id, limit=MAX_LINES)
    strayed = [
        (row.delegation_id, row.verdict, row.task) for row in recent if row.verdict not in (None, Verdict.STAYED)
    ]
    return panels.drift(pending, strayed, len(recent))


def _presences(around: Surroundings) -> Panel:
    present = live(around.app, around.view, around.brain_id)
    return panels.presences(present, *first_collisions(present, MAX_LINES))


def _portfolio(around: Surroundings) -> Panel:
    found = portfolio_of(around.view, around.reader(), recent=0)
    holdings = [(each.name, sum(each.claims.values()), each.gave, each.took) for each in found.brains]
    return panels.portfolio(holdings, found.reuse_events, found.excluded_count)


SLOTS: dict[Slot, Callable[[Surroundings], Panel]] = {
    Slot.TRAY: _tray,
    Slot.MAP: _map,
    Slot.MISSIONS: _missions,
    Slot.HEALTH: _health,
    Slot.TRUST: _trust,
    Slot.MEMORIES: _memories,
    Slot.DRIFT: _drift,
    Slot.PRESENCES: _presences,
    Slot.PORTFOLIO: _portfolio,
}
