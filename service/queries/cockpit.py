"""`cockpit`."""

from functools import partial
from itertools import islice

from remit.domain.callers import Caller
from remit.domain.orientation.cockpit import MAX_LINES, MENU_SIG, NUMBERS, Cockpit, Reading, Slot, fit, slot_named
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.ports.log import At
from remit.service.queries.cockpit_slots import SLOTS, Surroundings
from remit.service.queries.sections import Sections


def cockpit(app: App, caller: Caller, opened: str | None = None, at: At = None) -> Cockpit:
    slots = [slot_named(opened)] if opened else list(Slot)
    binding, sections = bind(app, caller), Sections()
    with app.log.read(at) as view:
        around = Surroundings(app, caller, binding, view)
        panels = {slot: sections.read(slot, partial(SLOTS[slot], around)) for slot in slots}
        panel = panels[slots[0]] if opened else None
        lines = (
            panel and sections.read(f"the list of {slots[0]}", lambda: tuple(islice(panel.lines, MAX_LINES)))
        ) or ()
    readings = tuple(Reading(NUMBERS[slot], slot, each.summary if each else None) for slot, each in panels.items())
    left_out = panel.total - len(lines) if panel else 0
    return fit(Cockpit(binding.brain.name, MENU_SIG, readings, lines, left_out, tuple(sections.dropped)))
