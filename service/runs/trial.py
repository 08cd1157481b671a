"""Tries a runner on a trivial task as cron would start it, to learn whether it can work unattended."""

from remit.domain.callers import Caller, require_owner
from remit.domain.runners.spec import Policy
from remit.domain.runners.trust import require_usable
from remit.domain.runs.events import Purpose, RunSetting
from remit.domain.runs.state import STOPPED
from remit.domain.runs.trial import TRIAL_CAP_USD, TRIAL_TASK, RunnerTrial, trial_of
from remit.projections.runners import Runners
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.ports.runners import Stop, Workplace
from remit.service.runs.calls import Job, call
from remit.service.runs.lifecycle import finish_run, start_run


def try_runner(app: App, caller: Caller, name: str, stop: Stop) -> RunnerTrial:
    """Make one call in a throw-away worktree of the caller's repository. It is a run, so that its cost counts."""
    require_owner(caller, "try a runner")
    binding, run_id = bind(app, caller), app.new_id("run")
    brain, root = binding.brain, binding.checkout.root
    with app.log.read() as view:
        runner = require_usable(view.of(Runners).named(name), brain, app.specs.digest, name)
    with app.workspaces.reading(root, "HEAD", brain.settings.target) as worktree:
        place = Workplace(worktree.folder, app.programs.crons_variables(), worktree.included)
        setting, cap_usd = (
            RunSetting(brain.brain_id, place.folder, run_id),
            min(TRIAL_CAP_USD, runner.spec.max_cost_usd),
        )
        with app.log.transaction() as log:
            run = start_run(app, log, run_id, runner, TRIAL_TASK, setting, cap_usd=cap_usd, policy=Policy())
        ending = STOPPED
        try:
            ending = call(app, Job(run, runner, TRIAL_TASK, place, stop), Purpose.TRIAL, TRIAL_TASK)
        finally:
            finish_run(app, run_id, ending)
    return trial_of(runner, ending)
