"""Whether a brain is armed, and what arming it would ratify."""

from remit.domain.brains.state import Brain
from remit.domain.instants import Instant
from remit.domain.missions.letters import Capability
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.events import Arming, Runner, armed_settings
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.runners import Runners
from remit.service.app import App
from remit.service.brains.binding import primary_root
from remit.service.brains.proof import gate_of, target_of
from remit.service.ports.log import View
from remit.service.runners.trust import require_usable, usable

_RATIFIED = {"gate": "gate", "setup": "set-up", "target": "target", "revision": "runner"}


class ArmingStatus(Value, frozen=True):
    armed: Arming | None = None
    since: Instant | None = None
    lapsed: str | None = None
    """Why an arming no longer holds."""


class ArmingState(ArmingStatus, frozen=True, kw_only=True):
    offers: list[Arming]
    problem: str | None
    """Why there is no offer."""


def standing_of(app: App, view: View, brain: Brain) -> ArmingStatus:
    """An evident gate, a default branch and a runner's file can change with no event, so each is looked at."""
    armed = view.of(Runners).armed.get(brain.brain_id)
    if armed is None:
        return ArmingStatus()
    was = armed.arming
    try:
        runner = require_usable(app, view.of(Runners).runners.get(was.runner_id), brain, was.runner)
        now = offer_for(app, view, brain, runner)
    except Refusal as refusal:
        return ArmingStatus(lapsed=refusal.message)
    changed = [word for field, word in _RATIFIED.items() if getattr(was, field) != getattr(now, field)]
    if changed or armed.lapsed:
        return ArmingStatus(lapsed=f"Its {' and '.join(changed or ['settings'])} changed after it was armed.")
    return ArmingStatus(was, armed.at)


def arming_of(app: App, view: View, brain: Brain) -> ArmingState:
    standing = standing_of(app, view, brain)
    builders = [runner for runner in usable(app, view, brain) if runner.spec.capability is not Capability.REVIEW]
    problem = None if builders else "No trusted runner may build here. Add one with `remit runner add`."
    try:
        offers = [offer_for(app, view, brain, runner) for runner in builders]
    except Refusal as refusal:
        offers, problem = [], f"{refusal.message} {refusal.next_move}"
    return ArmingState(standing.armed, standing.since, standing.lapsed, offers=offers, problem=problem)


def offer_for(app: App, view: View, brain: Brain, runner: Runner) -> Arming:
    root = primary_root(app, brain)
    gate, blocks = gate_of(app, brain, None, root), view.of(Blocks).of_brain(brain.brain_id)
    if gate is None and not any(block.ratified and block.shape.gate for block in blocks):
        raise Refusal(Code.NO_GATE_DERIVABLE, "The brain has no gate.", "Run `remit brain set --gate CMD`.")
    return Arming(
        brain_id=brain.brain_id,
        gate=gate.command if gate else None,
        setup=brain.settings.setup,
        target=require_target(app, brain, root),
        runner_id=runner.runner_id,
        runner=runner.name,
        revision=runner.revision,
        command=runner.spec.command,
        max_cost_usd=runner.spec.max_cost_usd,
        settings=armed_settings(brain.settings),
    )


def require_target(app: App, brain: Brain, root: str) -> str:
    if (target := target_of(app, brain, root)) is None:
        raise Refusal(Code.UNKNOWN_TARGET, "The brain has no target.", "Run `remit brain set --target BRANCH`.")
    return target
