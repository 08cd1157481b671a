"""The cockpit: an agent's compact dashboard, and what each of its slots reads."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from remit.domain.brains.sight import Sight
from remit.domain.callers import Caller
from remit.domain.delegation.grades import Verdict
from remit.domain.memory.state import MEDULLA
from remit.domain.missions.derived_state import MissionState
from remit.domain.missions.state import Mission
from remit.domain.notes import ClaimKind
from remit.domain.orientation import panels
from remit.domain.orientation.cockpit import MAX_LINES, MENU_SIG, NUMBERS, Cockpit, Slot, SlotSummary, fit, slot_named
from remit.domain.orientation.panels import Panel
from remit.domain.presences.collisions import first_collisions
from remit.projections.blocks import Blocks
from remit.projections.board import Board, BoardGroup
from remit.projections.calibration import Calibrations
from remit.projections.delegations import Delegations
from remit.service import home
from remit.service.app import App
from remit.service.brains.binding import Binding, bind, sight
from remit.service.brains.proof import gate_of
from remit.service.memory.reader import ClaimReader
from remit.service.ports.log import At, View
from remit.service.presences import live
from remit.service.queries.claims import claims_on
from remit.service.queries.mission_states import MissionStates
from remit.service.queries.portfolio import portfolio_of
from remit.service.queries.sections import Sections


def cockpit(app: App, caller: Caller, opened: str | None = None, at: At = None) -> Cockpit:
    """Give every slot's summary, or the lines of the one that is `opened`."""
    slots = [slot_named(opened)] if opened else list(Slot)
    binding, sections = bind(app, caller), Sections()
    with app.log.read(at) as view:
        sources = SlotSources(app, sight(app, view, caller), binding, view)
        panels = {slot: sections.read(slot, partial(SLOTS[slot], sources)) for slot in slots}
        panel = panels[slots[0]] if opened else None
        lines = (
            panel and sections.read(f"the list of {slots[0]}", lambda: tuple(islice(panel.lines, MAX_LINES)))
        ) or ()
    readings = tuple(SlotSummary(NUMBERS[slot], slot, each.summary if each else None) for slot, each in panels.items())
    left_out = panel.total - len(lines) if panel else 0
    return fit(Cockpit(binding.brain.name, MENU_SIG, readings, lines, left_out, tuple(sections.dropped)))


class SlotSources(NamedTuple):
    app: App
    seen: Sight
    binding: Binding
    view: View

    @property
    def brain_id(self) -> str:
        return self.binding.brain.brain_id

    def group(self, group: BoardGroup) -> tuple[list[Mission], int]:
        board = self.view.of(Board)
        shown = [each for each in board.in_group([self.brain_id], group, MAX_LINES) if self.seen.shows(each.mission_id)]
        return shown, board.count([self.brain_id], group)

    def with_states(self, missions: list[Mission]) -> Iterator[tuple[Mission, MissionState]]:
        """git is asked only if the slot is opened, and its lines are read."""
        states = MissionStates(self.app, self.view)
        yield from ((each, states.state(each)) for each in states.current(missions))

    def reader(self) -> ClaimReader:
        return ClaimReader(self.app, self.view, self.seen, self.binding.checkout.root)


def _tray(sources: SlotSources) -> Panel:
    waiting, count = sources.group(BoardGroup.WAITING)
    return panels.tray(sources.with_states(waiting), count)


def _map(sources: SlotSources) -> Panel:
    return panels.block_map(sources.view.of(Blocks).of_brain(sources.brain_id))


def _missions(sources: SlotSources) -> Panel:
    (going, open_count), (failed, failed_count) = sources.group(BoardGroup.OPEN), sources.group(BoardGroup.FAILED)
    archived = sources.view.of(Board).count([sources.brain_id], BoardGroup.ARCHIVED)
    return panels.missions(sources.with_states(going + failed), open_count, failed_count, archived)


def _health(sources: SlotSources) -> Panel:
    app, binding = sources.app, sources.binding
    gate = gate_of(app, binding.brain, None, binding.checkout.root)
    warm = app.codemap.is_warm(binding.checkout)
    return panels.health(gate, indexed=warm, paused=home.is_paused(sources.view), isolated=binding.brain.isolated)


def _trust(sources: SlotSources) -> Panel:
    return panels.trust(sources.view.of(Calibrations).of(sources.brain_id))


def _memories(sources: SlotSources) -> Panel:
    reader = sources.reader()
    own = sum(reader.claims.count(sources.brain_id, kind) for kind in ClaimKind)
    # One by one, since a stored count would include what was promoted from a brain that is isolated now.
    shared = sum(claim.stands and reader.reaches(claim) for claim in reader.claims.descending(MEDULLA))
    return panels.memories(claims_on(reader, [sources.brain_id, MEDULLA], MAX_LINES).claims, own, shared)


def _drift(sources: SlotSources) -> Panel:
    """List the blocks that are about to change, and the recent diffs that left their packets."""
    pending = [block for block in sources.view.of(Blocks).of_brain(sources.brain_id) if block.pending]
    recent = sources.view.of(Delegations).graded_after(sources.brain_id, limit=MAX_LINES)
    recent = [row for row in recent if sources.seen.shows(row.delegation_id)]
    strayed = [
        (row.delegation_id, row.verdict, row.task) for row in recent if row.verdict not in (None, Verdict.STAYED)
    ]
    return panels.drift(pending, strayed, len(recent))


def _presences(sources: SlotSources) -> Panel:
    present = live(sources.app, sources.view, sources.brain_id)
    return panels.presences(present, *first_collisions(present, MAX_LINES))


def _portfolio(sources: SlotSources) -> Panel:
    found = portfolio_of(sources.view, sources.reader(), recent=0)
    holdings = [(each.name, sum(each.claims.values()), each.gave, each.took) for each in found.brains]
    return panels.portfolio(holdings, found.reuse_events, found.excluded_count)


SLOTS: dict[Slot, Callable[[SlotSources], Panel]] = {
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
