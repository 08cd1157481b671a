"""The owner lets runners work in a brain by themselves, stops that, or starts one."""

from remit.domain.attempts.state import Attempt
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.brains.state import Brain
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.events import Arming, BrainArmed, BrainDisarmed
from remit.domain.stamps import Stamp, digest
from remit.projections.brains import Brains
from remit.projections.runners import Runners
from remit.service.app import App
from remit.service.attempts import commands
from remit.service.missions.lookup import find_mission
from remit.service.ports.log import View
from remit.service.runners.arming import offer_for, standing_of
from remit.service.runners.trust import require_usable


def arm(app: App, brain_id: str, runner_id: str, shown: str, stamp: Stamp) -> Arming:
    """`shown` is the digest of the offer that the page showed. A change after this look disarms it at once."""
    with app.log.read() as view:
        brain = _brain(view, brain_id)
        runner = require_usable(app, view.of(Runners).named(runner_id), brain, runner_id)
        offer, standing = offer_for(app, view, brain, runner), standing_of(app, view, brain)
    if digest(offer) != shown:
        message = "The gate, set-up, target or runner has changed since the page was drawn."
        raise Refusal(Code.STALE_SCOPE, message, "Look at the map again.", brain=brain.name)
    if standing.armed != offer:
        with app.log.transaction() as log:
            log.append(BrainArmed(brain.brain_id, offer, stamp, at=log.now))
    return offer


def disarm(app: App, brain_id: str, stamp: Stamp) -> None:
    """Attempts that are under way go on."""
    with app.log.transaction() as log:
        if log.of(Runners).armed.get(brain_id):
            log.append(BrainDisarmed(brain_id, stamp, at=log.now))


def spawn(app: App, mission_id: str, runner_id: str, stamp: Stamp) -> Attempt:
    with app.log.read() as view:
        mission = find_mission(view, OWNERS_SIGHT, mission_id)
    return commands.order_attempt(app, mission, runner_id, stamp)


def _brain(view: View, brain_id: str) -> Brain:
    if (brain := view.of(Brains).named(brain_id)) is None:
        raise Refusal(Code.UNKNOWN_BRAIN, "There is no such brain.", "Look at the map again.")
    return brain
