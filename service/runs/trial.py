"""Tries a runner on a trivial task as cron would start it, to learn whether it can work unattended."""

from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.brains.state import Brain
from remit.domain.callers import Caller, require_owner
from remit.domain.runners.spec import Policy
from remit.domain.runners.trust import require_usable
from remit.domain.runs.events import Purpose, RunSetting
from remit.domain.runs.state import STOPPED
from remit.domain.runs.trial import TRIAL_CAP_USD, TRIAL_TASK, RunnerTrial, trial_of
from remit.projections.brains import Brains
from remit.projections.runners import Runners
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.ports.processes import Stop
from remit.service.ports.runners import Workplace
from remit.service.runners.trust import find_runner
from remit.service.runs.calls import Job, call
from remit.service.runs.lifecycle import finish_run, start_run


def try_runner(app: App, caller: Caller, name: str, stop: Stop) -> RunnerTrial:
    """Make one call in a throw-away worktree of a repository. It is a run, so that its cost counts."""
    require_owner(caller, "try a runner")
    (brain, root), run_id = _place_for(app, caller, name), app.new_id("run")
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


def _place_for(app: App, caller: Caller, name: str) -> tuple[Brain, str]:
    """Choose the caller's brain and checkout or, outside any, the first here in which the runner is allowed."""
    if app.places.locate(caller.cwd) is None:
        with app.log.read() as view:
            runner, brains = find_runner(view, OWNERS_SIGHT, name), view.of(Brains).all()
        for brain in brains:
            if (
                runner.spec.allowed_in(brain.name)
                and (clone := brain.primary(app.host))
                and app.places.exists(clone.root)
            ):
                return brain, clone.root
    binding = bind(app, caller)
    return binding.brain, binding.checkout.root
