"""Gathers the facts on which a brain's arming depends."""

from remit.domain.brains.state import Brain
from remit.domain.refusals import Refusal
from remit.domain.runners import arming
from remit.domain.runners.events import Arming, Runner
from remit.domain.runners.trust import require_usable
from remit.projections.blocks import Blocks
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
    try:
        runner = require_usable(
            runners.runners.get(armed.arming.runner_id), brain, app.specs.digest, armed.arming.runner
        )
        return arming.status(armed, offer_for(app, view, brain, runner))
    except Refusal as refusal:
        return arming.ArmingStatus(lapsed=refusal.message)


def offer_for(app: App, view: View, brain: Brain, runner: Runner) -> Arming:
    root, blocks = primary_root(app, brain), view.of(Blocks).of_brain(brain.brain_id)
    return arming.offer(brain, runner, gate_of(app, brain, None, root), blocks, target_of(app, brain, root))
