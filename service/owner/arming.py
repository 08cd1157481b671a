"""The owner lets runners work in a brain by themselves, or stops that."""

from remit.domain.refusals import Code, Refusal
from remit.domain.runners import arming
from remit.domain.runners.events import Arming
from remit.domain.stamps import Stamp
from remit.projections.brains import Brains
from remit.projections.runners import Runners
from remit.service.app import App
from remit.service.proofs import adopt_environment
from remit.service.runners.arming import offer_for


def arm(app: App, brain_id: str, runner_id: str, shown: str, stamp: Stamp, *, gates: bool = False) -> Arming:
    """Arm a brain with the offer whose digest the page had `shown`. A change after this look disarms it at once."""
    with app.log.read() as view:
        if (brain := view.of(Brains).named(brain_id)) is None:
            raise Refusal(Code.UNKNOWN_BRAIN, "There is no such brain.", "Look at the map again.")
        offer = offer_for(app, view, brain, runner_id)
    with app.log.transaction() as log:
        armed = log.of(Runners).armed.get(brain.brain_id)
        log.append(*arming.arm(armed, brain, offer, shown, stamp, log.now, gates=gates))
        if gates:  # Or the values of whichever agent had just stopped would stand in for the owner's.
            adopt_environment(app, log, brain.brain_id)
    return offer


def disarm(app: App, brain_id: str, stamp: Stamp) -> None:
    """Stop the sweep from starting a brain's charters. Attempts that are under way go on."""
    with app.log.transaction() as log:
        log.append(*arming.disarm(log.of(Runners).armed.get(brain_id), stamp, log.now))
