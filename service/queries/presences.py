"""Who is at work in the caller's brain, and who collides."""

from remit.domain.callers import Caller
from remit.domain.presences.collisions import first_collisions
from remit.domain.presences.events import Collision, Presence
from remit.domain.values import Value
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.ports.log import At
from remit.service.presences import live

MAX_LISTED_COLLISIONS = 1_000


class PresenceList(Value, frozen=True):
    presences: list[Presence]
    collisions: list[Collision]
    collisions_left_out: int


def list_presences(app: App, caller: Caller, at: At = None) -> PresenceList:
    brain_id = bind(app, caller).brain.brain_id
    with app.log.read(at) as view:
        present = live(app, view, brain_id)
    return PresenceList(present, *first_collisions(present, MAX_LISTED_COLLISIONS))
