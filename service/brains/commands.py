"""Linking, configuring and isolating a brain."""

from msgspec.structs import replace

from remit.domain.brains import decide
from remit.domain.brains.state import Brain
from remit.domain.callers import Caller
from remit.domain.proofs.environment import EnvironmentChange, names_after, records_anew
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.brains.binding import bind, follow_origins, locate, sight
from remit.service.brains.origins import origin_of
from remit.service.proofs import adopt_environment, record_environment


def link(app: App, caller: Caller, name: str) -> Brain:
    """Make the caller's checkout that of the named brain, as after a move."""
    checkout = locate(app, caller)
    follow_origins(app)
    clone, origin = app.places.clone(checkout), origin_of(app, checkout)
    with app.log.transaction() as log:
        brains = log.of(Brains)
        brain = decide.linkable(brains.named(name), name, caller, sight(app, log, caller, owners_view=True))
        gone = [known for known in brain.clones if known.host == app.host and not app.places.exists(known.common_dir)]
        left = brains.holding(clone.host, clone.common_dir)
        log.append(*decide.link(brains.all(), brain, clone, origin, gone, log.now))
        if left and left.family == brain.family and brains[left.brain_id].rejoined:
            from remit.service.brains.splitting import take_back

            take_back(app, log, left, brain)
        return brains[brain.brain_id]


def configure(app: App, caller: Caller, change: decide.SettingsChange, variables: EnvironmentChange) -> Brain:
    decide.check_change(change, caller)
    binding = bind(app, caller)
    if change.judge:
        from remit.domain.runners.trust import require_judge  # Only this setting needs the runners.
        from remit.projections.runners import Runners

        with app.log.read() as view:
            judge = require_judge(view.of(Runners).named(change.judge), binding.brain, app.specs.digest, change.judge)
        change = replace(change, judge=judge.name)
    target = change.target and app.repositories.commit(binding.checkout.root, f"refs/heads/{change.target}")
    with app.log.transaction() as log:
        brain_id = binding.brain.brain_id
        before = log.of(Brains)[brain_id]
        change = replace(change, env=names_after(before.settings.env, variables))
        log.append(*decide.configure(before, change, bool(target), log.now))
        if records_anew(variables, sets_command=bool(change.gate or change.setup)):
            record_environment(app, log, brain_id)
        elif variables.added:
            adopt_environment(app, log, brain_id)
        return log.of(Brains)[brain_id]


def isolate(app: App, caller: Caller) -> Brain:
    brain_id = bind(app, caller).brain.brain_id
    with app.log.transaction() as log:
        log.append(*decide.isolate(log.of(Brains)[brain_id], caller.agent, log.now))
        return log.of(Brains)[brain_id]
