"""Adds, trusts and removes runners, sets their limits, and finds those that a caller may know of."""

import re
from collections.abc import Iterator
from itertools import count

from remit.domain.brains.sight import Sight
from remit.domain.brains.state import Brain
from remit.domain.callers import Caller, require_owner
from remit.domain.runners import holds
from remit.domain.runners import trust as rules
from remit.domain.runners.events import Limits, Runner
from remit.projections.brains import Brains
from remit.projections.runners import Runners
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.brains.proof import gate_of
from remit.service.ports.log import View


def add(app: App, caller: Caller, path: str, search_path: str | None, known_id: str | None = None) -> Runner:
    """Trust a file as it is now. `known_id` is the runner that it was trusted as, which may have had another name."""
    require_owner(caller, "add a runner")
    file = app.specs.read(caller.cwd, path)
    found = Runner(app.new_id("rnr"), file.spec, app.host, file.path, file.digest, search_path)
    with app.log.transaction() as log:
        known = log.of(Runners).runners.get(known_id) if known_id else None
        log.append(*rules.trust(log.of(Runners).named(found.name), found, log.now, known))
        return rules.require_known(log.of(Runners).named(found.name), found.name)


def add_preset(app: App, caller: Caller, kind: str, search_path: str | None) -> Runner:
    """Write and trust a preset, or update the one that this brain has.

    It is named after its program or, if another brain has that name, after this brain too.
    """
    require_owner(caller, "add a runner")
    binding = bind(app, caller)
    brain, gate = binding.brain, gate_of(app, binding.brain, None, binding.checkout.root)
    for name in _preset_names(kind, brain):
        with app.log.read() as view:
            holder = view.of(Runners).named(name)
        path = holder.file if holder else app.specs.preset(kind, name, brain.name, gate.command if gate else None)
        spec = holder.spec if holder else app.specs.read(caller.cwd, path).spec
        if spec.output == kind and spec.allowed_in(brain.name):
            if holder and holder.host == app.host and app.specs.update_preset(holder):
                return add(app, caller, path, search_path, holder.runner_id)
            return holder or add(app, caller, path, search_path)
    raise AssertionError("The names never run out")


def trust(app: App, caller: Caller, name: str, search_path: str | None) -> Runner:
    """Trust a runner again, given its name or its file."""
    require_owner(caller, "trust a runner")
    with app.log.read() as view:
        known = view.of(Runners).named(name)
    if known is None and app.places.exists(name if name.startswith("/") else f"{caller.cwd}/{name}"):
        return add(app, caller, name, search_path)
    known = rules.require_known(known, name)
    return add(app, caller, known.file, search_path, known.runner_id)


def remove(app: App, caller: Caller, name: str) -> Runner:
    require_owner(caller, "remove a runner")
    with app.log.transaction() as log:
        runner = rules.require_known(log.of(Runners).named(name), name)
        log.append(*rules.remove(runner, log.now))
        return runner


def release(app: App, caller: Caller, name: str) -> Runner:
    require_owner(caller, "lift a runner's hold")
    with app.log.transaction() as log:
        runner = rules.require_known(log.of(Runners).named(name), name)
        log.append(*holds.release(log.of(Runners).holds.get(runner.runner_id), log.now))
        return runner


def set_limits(app: App, caller: Caller, concurrent: int | None, daily_usd: float | None) -> Limits:
    with app.log.transaction() as log:
        log.append(*rules.set_limits(log.of(Runners).limits(), caller, concurrent, daily_usd, log.now))
        return log.of(Runners).limits()


def find_runner(view: View, seen: Sight, name: str) -> Runner:
    runner = view.of(Runners).named(name)
    return rules.require_known(runner if runner and is_visible(view, seen, runner) else None, name)


def is_visible(view: View, seen: Sight, runner: Runner) -> bool:
    """Whether the caller may know of a runner. One that is only for hidden brains is hidden with them."""
    return not runner.spec.brains or bool(visible_brains(view, seen, runner))


def visible_brains(view: View, seen: Sight, runner: Runner) -> tuple[str, ...]:
    named = ((name, view.of(Brains).named(name)) for name in runner.spec.brains or ())
    return tuple(name for name, brain in named if seen.open_to(brain.brain_id if brain else ""))


def usable(app: App, view: View, brain: Brain | None) -> list[Runner]:
    return rules.usable(view.of(Runners).all(), brain, app.specs.digest)


def _preset_names(kind: str, brain: Brain) -> Iterator[str]:
    own = f"{kind}-{re.sub(r'[^A-Za-z0-9_-]+', '-', brain.name)[:24]}"
    yield from (kind, own)
    yield from (f"{own}-{number}" for number in count(2))
