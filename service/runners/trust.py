"""Trusting a runner's file as it is now, and finding a runner that may run."""

import re
from collections.abc import Iterator
from enum import StrEnum
from itertools import count

from msgspec.structs import replace

from remit.domain.brains.sight import Sight
from remit.domain.brains.state import Brain
from remit.domain.callers import Caller, require_owner
from remit.domain.limits import clip
from remit.domain.missions.letters import Capability
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.events import Limits, LimitsSet, Runner, RunnerRemoved, RunnerTrusted
from remit.projections.brains import Brains
from remit.projections.runners import Runners
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.brains.proof import gate_of
from remit.service.ports.log import Transaction, View
from remit.service.ports.runners import SpecFile


class Trust(StrEnum):
    TRUSTED = "trusted"
    CHANGED = "changed"
    MISSING = "missing"


def add(app: App, caller: Caller, path: str, search_path: str | None) -> Runner:
    """The same file again is trusted again, and keeps its identity."""
    require_owner(caller, "add a runner")
    file = app.specs.read(caller.cwd, path)
    with app.log.transaction() as log:
        holder = log.of(Runners).named(file.spec.name)
        same = holder and (holder.host, holder.file) == (app.host, file.path)
        return _trust(app, log, holder if same else None, file, search_path)


def add_preset(app: App, caller: Caller, kind: str, search_path: str | None) -> Runner:
    """It is named after its program, or if another brain has that name, after this brain too."""
    require_owner(caller, "add a runner")
    binding = bind(app, caller)
    brain, gate = binding.brain, gate_of(app, binding.brain, None, binding.checkout.root)
    for name in _preset_names(kind, brain):
        with app.log.read() as view:
            holder = view.of(Runners).named(name)
        path = holder.file if holder else app.specs.preset(kind, name, brain.name, gate.command if gate else None)
        spec = holder.spec if holder else app.specs.read(caller.cwd, path).spec
        if spec.output == kind and spec.allowed_in(brain.name):
            return holder or add(app, caller, path, search_path)
    raise AssertionError("The names never run out")


def trust(app: App, caller: Caller, name: str, search_path: str | None) -> Runner:
    """By its name, or by its file."""
    require_owner(caller, "trust a runner")
    with app.log.read() as view:
        known = view.of(Runners).named(name)
    if known is None and app.places.exists(name if name.startswith("/") else f"{caller.cwd}/{name}"):
        return add(app, caller, name, search_path)
    if known is None:
        raise unknown(name)
    file = app.specs.read(caller.cwd, known.file)
    with app.log.transaction() as log:
        return _trust(app, log, log.of(Runners).runners.get(known.runner_id), file, search_path)


def remove(app: App, caller: Caller, name: str) -> Runner:
    require_owner(caller, "remove a runner")
    with app.log.transaction() as log:
        if (runner := log.of(Runners).named(name)) is None:
            raise unknown(name)
        log.append(RunnerRemoved(runner.runner_id, at=log.now))
        return runner


def set_limits(app: App, caller: Caller, concurrent: int | None, daily_usd: float | None) -> Limits:
    """With nothing given, it only reads them."""
    given = {name: value for name, value in (("concurrent", concurrent), ("daily_usd", daily_usd)) if value is not None}
    if given:
        require_owner(caller, "set the runners' limits")
    if daily_usd is not None and not 0 <= daily_usd < float("inf"):
        raise Refusal(Code.INVALID_INPUT, "A ceiling is an amount of dollars.", "Give a number from 0 up.")
    with app.log.transaction() as log:
        if (limits := replace(log.of(Runners).limits(), **given)) != log.of(Runners).limits():
            log.append(LimitsSet(limits, at=log.now))
        return limits


def trust_of(app: App, runner: Runner) -> Trust:
    digest = app.specs.digest(runner.file)
    return Trust.TRUSTED if digest == runner.file_digest else Trust.CHANGED if digest else Trust.MISSING


def find_runner(view: View, seen: Sight, name: str) -> Runner:
    runner = view.of(Runners).named(name)
    if runner is None or not is_visible(view, seen, runner):
        raise unknown(name)
    return runner


def is_visible(view: View, seen: Sight, runner: Runner) -> bool:
    """One that is only for brains that the caller may not know of is theirs."""
    return not runner.spec.brains or bool(visible_brains(view, seen, runner))


def visible_brains(view: View, seen: Sight, runner: Runner) -> tuple[str, ...]:
    named = ((name, view.of(Brains).named(name)) for name in runner.spec.brains or ())
    return tuple(name for name, brain in named if seen.open_to(brain.brain_id if brain else ""))


def require_usable(app: App, runner: Runner | None, brain: Brain | None, name: str = "") -> Runner:
    if runner is None:
        raise unknown(name)
    if (state := trust_of(app, runner)) is not Trust.TRUSTED:
        message = (
            f"The file of {runner.name} {'has changed' if state is Trust.CHANGED else 'is gone'} since it was trusted."
        )
        next_move = f"Have the owner read it, and run `remit runner trust {runner.name}`."
        raise Refusal(Code.UNTRUSTED_RUNNER, message, next_move, runner=runner.name)
    if not runner.spec.allowed_in(brain.name if brain else None):
        where = f"in the brain {brain.name}" if brain else "outside its brains"
        next_move = "Have the owner add the brain to `brains` in its file, and trust it again."
        raise Refusal(Code.WORKSPACE_NOT_ALLOWED, f"{runner.name} may not run {where}.", next_move, runner=runner.name)
    return runner


def usable(app: App, view: View, brain: Brain | None) -> list[Runner]:
    allowed = (runner for runner in view.of(Runners).all() if runner.spec.allowed_in(brain.name if brain else None))
    return [runner for runner in allowed if trust_of(app, runner) is Trust.TRUSTED]


def require_judge(app: App, view: View, brain: Brain, name: str) -> Runner:
    runner = require_usable(app, view.of(Runners).named(name), brain, name)
    if runner.spec.capability is not Capability.REVIEW:
        message = f"A judge is a {Capability.REVIEW}, and {runner.name} is a {runner.spec.capability}."
        raise Refusal(Code.INVALID_INPUT, message, "Name a review-runner from `remit runner list`.", runner=runner.name)
    return runner


def unknown(name: str) -> Refusal:
    message = f"There is no runner {clip(name, 80)!r}."
    return Refusal(Code.UNKNOWN_RUNNER, message, "See `remit runner list`, or add one with `remit runner add`.")


def _trust(app: App, log: Transaction, known: Runner | None, file: SpecFile, search_path: str | None) -> Runner:
    holder = log.of(Runners).named(file.spec.name)
    if holder and holder != known:
        message = f"Another runner is named {holder.name}."
        next_move = f"Rename this one, or run `remit runner remove {holder.name}` first."
        raise Refusal(Code.INVALID_INPUT, message, next_move, file=holder.file)
    runner_id = known.runner_id if known else app.new_id("rnr")
    revision = known.revision + (known.file_digest != file.digest) if known else 1
    runner = Runner(runner_id, file.spec, app.host, file.path, file.digest, search_path, revision)
    if runner != known:
        log.append(RunnerTrusted(runner, at=log.now))
    return runner


def _preset_names(kind: str, brain: Brain) -> Iterator[str]:
    own = f"{kind}-{re.sub(r'[^A-Za-z0-9_-]+', '-', brain.name)[:24]}"
    yield from (kind, own)
    yield from (f"{own}-{number}" for number in count(2))
