"""Rules for arming a brain, so that runners or gates start by themselves, and for when an arming lapses."""

from collections.abc import Iterable

from msgspec.structs import replace

from remit.domain.blocks.events import BlockInherited, BlockRatified
from remit.domain.blocks.state import Block
from remit.domain.brains.events import BrainConfigured, Settings
from remit.domain.brains.state import Brain
from remit.domain.events import Event
from remit.domain.gates import Gate
from remit.domain.instants import Instant
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.events import Arming, ArmingLapsed, BrainArmed, BrainDisarmed, Runner
from remit.domain.secrets import is_erased
from remit.domain.stamps import Stamp, digest
from remit.domain.values import Value

_RATIFIED = {"gate": "gate", "setup": "set-up", "target": "target", "revision": "runner"}
_CHANGES = (
    *(Code.UNKNOWN_RUNNER, Code.UNTRUSTED_RUNNER, Code.WORKSPACE_NOT_ALLOWED),
    *(Code.NO_GATE_DERIVABLE, Code.UNKNOWN_TARGET),
)


class Armed(Value, frozen=True):
    arming: Arming
    at: Instant
    gates_ready: bool = False
    lapsed: str | None = None
    """What has changed since. Changing it back does not arm the brain again."""


class ArmingStatus(Value, frozen=True):
    terms: Arming | None = None
    """None unless the brain is armed now."""
    since: Instant | None = None
    gates_ready: bool = False
    lapsed: str | None = None
    """Why an arming no longer holds."""
    unseen: str | None = None
    """Why that cannot be told now, as when the checkout is away. Nothing starts meanwhile."""

    @property
    def armed(self) -> Arming | None:
        """The terms, if they let the sweep start runners and judges."""
        return self.terms if self.terms and self.terms.runner_id else None


def evolve(armed: Armed | None, event: Event, *, block_gate: str | None = None) -> Armed | None:
    """`block_gate` is the gate that a block which is being ratified had until now."""
    match event:
        case BrainArmed():
            return Armed(event.arming, event.at, event.gates_ready)
        case BrainDisarmed():
            return None
        case _ if armed is None or armed.lapsed:
            return armed
        case ArmingLapsed():
            return replace(armed, lapsed=event.cause)
        case BrainConfigured() if armed.arming.settings != _settings_digest(event.settings):
            return replace(armed, lapsed="Its settings changed after it was armed.")
        case BlockRatified() | BlockInherited() if event.shape.gate != block_gate:
            return replace(armed, lapsed="A block's gate changed after it was armed.")
    return armed


def require_builders(usable: Iterable[Runner]) -> list[Runner]:
    """The runners that a brain could be armed with. A review-runner builds nothing, so it is not among them."""
    builders = [runner for runner in usable if runner.spec.may_build]
    if not builders:
        raise Refusal(Code.UNKNOWN_RUNNER, "No trusted runner may build here.", "Add one with `remit runner add`.")
    return builders


def own_gates(blocks: Iterable[Block]) -> dict[str, str]:
    """The gates of the ratified blocks that have one, by the block's name."""
    return {block.name: block.shape.gate for block in blocks if block.ratified and block.shape.gate}


def offer(
    brain: Brain, runner: Runner | None, gate: Gate | None, blocks: Iterable[Block], target: str | None
) -> Arming:
    """What arming a brain would ratify, with a runner or only to gate. It needs a target, and some gate."""
    if not (gates := own_gates(blocks)) and gate is None:
        raise Refusal(Code.NO_GATE_DERIVABLE, "The brain has no gate.", "Run `remit brain set --gate CMD`.")
    return Arming(
        brain_id=brain.brain_id,
        gate=gate.command if gate else None,
        setup=brain.settings.setup,
        target=require_target(target),
        runner_id=runner.runner_id if runner else "",
        runner=runner.name if runner else "",
        revision=runner.revision if runner else 0,
        command=runner.spec.command if runner else (),
        max_cost_usd=runner.spec.max_cost_usd if runner else 0.0,
        settings=_settings_digest(brain.settings),
        blocks=digest(gates) if gates else None,
    )


def status(armed: Armed, offered: Arming) -> ArmingStatus:
    """Whether an arming still holds, given what arming with the same runner would ratify now."""
    if is_erased(armed.arming.gate, armed.arming.setup, *armed.arming.command):
        return ArmingStatus(lapsed="A secret was erased from a command that it was armed with.")
    if changed := [word for name, word in _RATIFIED.items() if getattr(armed.arming, name) != getattr(offered, name)]:
        return ArmingStatus(lapsed=f"Its {' and '.join(changed)} changed after it was armed.")
    return ArmingStatus(lapsed=armed.lapsed) if armed.lapsed else ArmingStatus(offered, armed.at, armed.gates_ready)


def status_refused(armed: Armed, refusal: Refusal) -> ArmingStatus:
    """What it means for an arming that no offer can be made now."""
    if refusal.code in _CHANGES:
        return ArmingStatus(lapsed=refusal.message)
    return ArmingStatus(lapsed=armed.lapsed, unseen=None if armed.lapsed else refusal.message)


def lapse(armed: Armed | None, seen: Armed, found: ArmingStatus, at: Instant) -> list[ArmingLapsed]:
    """Record what was `found` of an arming, unless the owner has armed or disarmed the brain since it was `seen`."""
    is_news = found.lapsed and armed == seen and not seen.lapsed
    return [ArmingLapsed(seen.arming.brain_id, found.lapsed or "", at=at)] if is_news else []


def arm(
    armed: Armed | None, brain: Brain, offered: Arming, shown: str, stamp: Stamp, at: Instant, *, gates: bool = False
) -> list[BrainArmed]:
    """Arm a brain, if the offer is still the one whose digest the page had `shown`."""
    if digest(offered) != shown:
        message = "A gate, the set-up, the target or the runner has changed since the page was drawn."
        raise Refusal(Code.STALE_SCOPE, message, "Look at the map again.", brain=brain.name)
    if is_erased(offered.gate, offered.setup):
        message = "A secret was erased from the gate or its set-up."
        raise Refusal(Code.GATE_UNRUNNABLE, message, "Set it again with `remit brain set`.", brain=brain.name)
    if not (offered.runner_id or gates):
        raise Refusal(Code.INVALID_INPUT, "With no runner and no gating, there is nothing to arm.", "Tick the box.")
    holds = (
        armed
        and status(armed, offered).terms
        and (armed.arming.runner_id, armed.gates_ready) == (offered.runner_id, gates)
    )
    return [] if holds else [BrainArmed(brain.brain_id, offered, stamp, gates, at=at)]


def disarm(armed: Armed | None, stamp: Stamp, at: Instant) -> list[BrainDisarmed]:
    return [BrainDisarmed(armed.arming.brain_id, stamp, at=at)] if armed else []


def require_target(target: str | None) -> str:
    if target is None:
        raise Refusal(Code.UNKNOWN_TARGET, "The brain has no target.", "Run `remit brain set --target BRANCH`.")
    return target


def _settings_digest(settings: Settings) -> str:
    return digest((settings.gate, settings.setup, settings.target))
