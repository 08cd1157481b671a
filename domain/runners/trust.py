"""Rules for trusting a runner's file, for where a runner may run, and for the limits that all run under."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from itertools import chain

from msgspec.structs import replace

from remit.domain.brains.state import Brain
from remit.domain.callers import Caller, require_owner
from remit.domain.instants import Instant
from remit.domain.limits import clip
from remit.domain.missions.letters import Capability
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.events import Limits, LimitsSet, Runner, RunnerRemoved, RunnerTrusted
from remit.domain.secrets import is_erased

DigestOf = Callable[[str], str | None]
"""Gives the digest of a file as it is now, or None if it cannot be read."""


class Trust(StrEnum):
    TRUSTED = "trusted"
    CHANGED = "changed"
    MISSING = "missing"


def evolve(runner: Runner | None, event: RunnerTrusted | RunnerRemoved) -> Runner | None:
    return event.runner if isinstance(event, RunnerTrusted) else None


def trust(namesake: Runner | None, found: Runner, at: Instant, known: Runner | None = None) -> list[RunnerTrusted]:
    """Trust a file as it was `found`. If it is a `known` runner's, or its namesake's, that runner keeps its id."""
    if known is None and namesake and (namesake.host, namesake.file) == (found.host, found.file):
        known = namesake
    if namesake and namesake != known:
        next_move = f"Rename this one, or run `remit runner remove {namesake.name}` first."
        raise Refusal(Code.INVALID_INPUT, f"Another runner is named {namesake.name}.", next_move, file=namesake.file)
    if known:
        revision = known.revision + (known.file_digest != found.file_digest)
        found = replace(found, runner_id=known.runner_id, revision=revision)
    return [] if found == known else [RunnerTrusted(found, at=at)]


def remove(runner: Runner, at: Instant) -> list[RunnerRemoved]:
    return [RunnerRemoved(runner.runner_id, at=at)]


def set_limits(
    limits: Limits, caller: Caller, concurrent: int | None, daily_usd: float | None, at: Instant
) -> list[LimitsSet]:
    """Change the limits that are given. With none given it changes nothing, so anyone may ask."""
    given = {name: value for name, value in (("concurrent", concurrent), ("daily_usd", daily_usd)) if value is not None}
    if given:
        require_owner(caller, "set the runners' limits")
    if daily_usd is not None and not 0 <= daily_usd < float("inf"):
        raise Refusal(Code.INVALID_INPUT, "A ceiling is an amount of dollars.", "Give a number from 0 up.")
    wanted = replace(limits, **given)
    return [] if wanted == limits else [LimitsSet(wanted, at=at)]


def trust_of(runner: Runner, digest_of: DigestOf) -> Trust:
    """A runner from whose commands a secret was erased counts as changed: the record is no longer its file."""
    digest, spec = digest_of(runner.file), runner.spec
    is_whole = not is_erased(
        *chain(spec.command, spec.ask or (), *spec.verify, *(each.command for each in spec.secrets))
    )
    return Trust.TRUSTED if digest == runner.file_digest and is_whole else Trust.CHANGED if digest else Trust.MISSING


def usable(runners: Iterable[Runner], brain: Brain | None, digest_of: DigestOf) -> list[Runner]:
    """The runners that may run in a brain, and whose files are as they were trusted."""
    allowed = (runner for runner in runners if runner.spec.allowed_in(brain.name if brain else None))
    return [runner for runner in allowed if trust_of(runner, digest_of) is Trust.TRUSTED]


def require_known(runner: Runner | None, name: str) -> Runner:
    if runner is None:
        message = f"There is no runner {clip(name, 80)!r}."
        raise Refusal(Code.UNKNOWN_RUNNER, message, "See `remit runner list`, or add one with `remit runner add`.")
    return runner


def require_usable(runner: Runner | None, brain: Brain | None, digest_of: DigestOf, name: str = "") -> Runner:
    """Refuse a runner that is unknown, has changed or may not run here. `name` is what it was asked for by."""
    runner = require_known(runner, name)
    if (state := trust_of(runner, digest_of)) is not Trust.TRUSTED:
        fate = "has changed" if state is Trust.CHANGED else "is gone"
        message = f"The file of {runner.name} {fate} since it was trusted."
        next_move = f"Have the owner read it, and run `remit runner trust {runner.name}`."
        raise Refusal(Code.UNTRUSTED_RUNNER, message, next_move, runner=runner.name)
    if not runner.spec.allowed_in(brain.name if brain else None):
        where = f"in the brain {brain.name}" if brain else "outside its brains"
        next_move = "Have the owner add the brain to `brains` in its file, and trust it again."
        raise Refusal(Code.WORKSPACE_NOT_ALLOWED, f"{runner.name} may not run {where}.", next_move, runner=runner.name)
    return runner


def require_judge(runner: Runner | None, brain: Brain, digest_of: DigestOf, name: str) -> Runner:
    """Refuse all but a usable review-runner."""
    runner = require_usable(runner, brain, digest_of, name)
    if runner.spec.capability is not Capability.REVIEW:
        message = f"A judge is a {Capability.REVIEW}, and {runner.name} is a {runner.spec.capability}."
        raise Refusal(Code.INVALID_INPUT, message, "Name a review-runner from `remit runner list`.", runner=runner.name)
    return runner
