"""Gathers the facts on which a brain's arming depends."""

from contextlib import suppress

from remit.domain.brains.state import Brain
from remit.domain.refusals import Refusal
from remit.domain.runners import arming
from remit.domain.runners.events import Arming
from remit.domain.runners.trust import require_usable
from remit.projections.blocks import Blocks
from remit.projections.brains import Brains
from remit.projections.runners import Runners
from remit.service.app import App
from remit.service.brains.binding import primary_root
from remit.service.brains.proof import gate_of, target_of
from remit.service.ports.log import View


def arming_status(app: App, view: View, brain: Brain) -> arming.ArmingStatus:
    """Whether a brain is armed now. An evident gate, a default branch and a runner's file can change with no event."""
    runners = view.of(Runners)
    if (armed := runners.armed.get(brain.brain_id)) is None:
        return arming.ArmingStatus()
    if view is not view.present:  # Today's files say nothing of then, and a lapse that was seen is in the log.
        return arming.status(armed, armed.arming)
    try:
        return arming.status(armed, offer_for(app, view, brain, armed.arming.runner_id, armed.arming.runner))
    except Refusal as refusal:
        return arming.status_refused(armed, refusal)


def follow_armings(app: App) -> None:
    """Record each arming that no longer holds, before anyone is told so. It then stays lapsed, whatever is put back."""
    with app.log.read() as view:
        runners, brains = view.of(Runners), view.of(Brains)

        def is_ours(armed: arming.Armed) -> bool:
            """Another host's files cannot be seen from here."""
            runner = runners.runners.get(armed.arming.runner_id)
            return runner.host == app.host if runner else brains[armed.arming.brain_id].primary(app.host) is not None

        holding = [armed for armed in runners.armed.range() if not armed.lapsed and is_ours(armed)]
        found = [(armed, arming_status(app, view, brains[armed.arming.brain_id])) for armed in holding]
    for seen, status in found:
        if status.lapsed:
            with suppress(Refusal), app.log.transaction() as log:  # A home that cannot be written is still shown.
                log.append(*arming.lapse(log.of(Runners).armed.get(seen.arming.brain_id), seen, status, log.now))


def offer_for(app: App, view: View, brain: Brain, runner_id: str, name: str = "") -> Arming:
    """Find what arming with this runner would ratify now. An empty id stands for none."""
    known = view.of(Runners).runners.get(runner_id)
    runner = require_usable(known, brain, app.specs.digest, name or runner_id) if runner_id else None
    root, blocks = primary_root(app, brain), view.of(Blocks).of_brain(brain.brain_id)
    return arming.offer(brain, runner, gate_of(app, brain, None, root), blocks, target_of(app, brain, root))
