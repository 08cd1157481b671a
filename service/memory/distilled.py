"""Reading what was distilled from a mission, which needs none of the rules that made it."""

from remit.domain.memory.events import Distillate, Distilled, memory_stream
from remit.service.ports.log import View


def distillate_of(view: View, mission_id: str) -> Distillate | None:
    events = view.events(memory_stream(mission_id))
    return next((event.distillate for event in events if isinstance(event, Distilled)), None)
