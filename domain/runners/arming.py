"""Rules for arming a brain, so that the sweep starts its charters, and for when an arming lapses."""

from collections.abc import Iterable

from msgspec.structs import replace

from remit.domain.blocks.state import Block
from remit.domain.brains.events import BrainConfigured, Settings
from remit.domain.brains.state import Brain
from remit.domain.gates import Gate
from remit.domain.instants import Instant
from remit.domain.missions.letters import Capability
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.events import Arming, ArmingEvent, BrainArmed, BrainDisarmed, Runner
from remit.domain.secrets import is_erased
from remit.domain.stamps import Stamp, digest
from remit.domain.values import Value

_RATIFIED = {"gate": "gate", "setup": "set-up", "target": "target", "revision": "runner"}


class Armed(Value, frozen=True):
    arming: Arming
    at: Instant
    lapsed: bool = False
    """A setting has changed since. Changing it back does not arm the brain again."""


class ArmingStatus(Value, frozen=True):
    armed: Arming | None = None
    since: Instant | None = None
    lapsed: str | None = None
    """Why an arming no longer holds."""


def evolve(armed: Armed | None, event: ArmingEvent | BrainConfigured) -> Armed | None:
    match event:
        case BrainArmed():
            return Armed(event.arming, event.at)
        case BrainDisarmed():
            return None
        case BrainConfigured() if armed and armed.arming.settings != _settings_digest(event.settings):
            return replace(armed, lapsed=True)
    return armed


def require_builders(usable: Iterable[Runner]) -> list[Runner]:
    """The runners that a brain could be armed with. A review-runner builds nothing, so it is not among them."""
    builders = [runner for runner in usable if runner.spec.capability is not Capability.REVIEW]
    if not builders:
        raise Refusal(Code.UNKNOWN_RUNNER, "No trusted runner may build here.", "Add one with `remit runner add`.")
    return builders


def offer(brain: Brain, runner: Runner, gate: Gate | None, blocks: Iterable[Block], target: str | None) -> Arming:
    """What arming a brain with this runner would ratify. It needs a target, and a gate of its own or a block's."""
    if gate is None and not any(block.ratified and block.shape.gate for block in blocks):
        raise Refusal(Code.NO_GATE_DERIVABLE, "The brain has no gate.", "Run `remit brain set --gate CMD`.")
    return Arming(
        brain_id=brain.brain_id,
        gate=gate.command if gate else None,
        setup=brain.settings.setup,
        target=require_target(target),
        runner_id=runner.runner_id,
        runner=runner.name,
        revision=runner.revision,
        command=runner.spec.command,
        max_cost_usd=runner.spec.max_cost_usd,
        settings=_settings_digest(brain.settings),
    )


def status(armed: Armed, offered: Arming) -> ArmingStatus:
    """Whether an arming still holds, given what arming with the same runner would ratify now."""
    if is_erased(armed.arming.gate, armed.arming.setup, *armed.arming.command):
        return ArmingStatus(lapsed="A secret was erased from a command that it was armed with.")
    changed = [word for field, word in _RATIFIED.items() if getattr(armed.arming, field) != getattr(offered, field)]
    if changed or armed.lapsed:
        return ArmingStatus(lapsed=f"Its {' and '.join(changed or ['settings'])} changed after it was armed.")
    return ArmingStatus(armed.arming, armed.at)


def arm(armed: Armed | None, brain: Brain, offered: Arming, shown: str, stamp: Stamp, at: Instant) -> list[BrainArmed]:
    """Arm a brain, if the offer is still the one whose digest the page had `shown`."""
    if digest(offered) != shown:
        message = "The gate, set-up, target or runner has changed since the page was drawn."
        raise Refusal(Code.STALE_SCOPE, message, "Look at the map again.", brain=brain.name)
    if is_erased(offered.gate, offered.setup):
        message = "A secret was erased from the gate or its set-up."
        raise Refusal(Code.GATE_UNRUNNABLE, message, "Set it again with `remit brain set`.", brain=brain.name)
    holds = armed and status(armed, offered).armed == offered
    return [] if holds else [BrainArmed(brain.brain_id, offered, stamp, at=at)]


def disarm(armed: Armed | None, stamp: Stamp, at: Instant) -> list[BrainDisarmed]:
    return [BrainDisarmed(armed.arming.brain_id, stamp, at=at)] if armed else []


def require_target(target: str | None) -> str:
    if target is None:
        raise Refusal(Code.UNKNOWN_TARGET, "The brain has no target.", "Run `remit brain set --target BRANCH`.")
    return target


def _settings_digest(settings: Settings) -> str:
    return digest((settings.gate, settings.setup, settings.target))
