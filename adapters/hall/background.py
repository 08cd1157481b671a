"""What the Hall does by itself while it is open: it finishes interrupted landings, and repeats the sweep."""

from collections.abc import Iterator
from contextlib import contextmanager

from remit.adapters.failures import refusing
from remit.adapters.hall.jobs import notice_of
from remit.adapters.hall.state import Hall
from remit.domain.refusals import Refusal
from remit.scheduler.loop import repeating
from remit.scheduler.tick import tick
from remit.service.owner.landing_recovery import recover_landings


@contextmanager
def sweep_in_background(hall: Hall) -> Iterator[None]:
    """Repeat the sweep while the Hall is open. Landings are finished first, so that no page shows one half done."""
    with refusing():
        hall.sweep_failures = [notice_of(refusal) for refusal in recover_landings(hall.app)]
    with repeating(lambda: recover_and_sweep(hall)):
        yield


def recover_and_sweep(hall: Hall) -> None:
    try:
        with refusing():
            refusals = recover_landings(hall.app)
            refusals += (Refusal(each.code, each.message, each.next_move) for each in tick(hall.app).failures)
    except Refusal as refusal:
        refusals = [refusal]
    hall.sweep_failures = [notice_of(refusal) for refusal in refusals]
