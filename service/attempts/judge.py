"""The judge reads a candidate, and gives an opinion that moves nothing."""

from remit.domain.attempts import decide
from remit.domain.attempts.events import Opinion, Resumption
from remit.domain.attempts.opinions import abstention, candidate_to_judge, judge_prompt, opinion_of
from remit.domain.attempts.state import Attempt
from remit.domain.refusals import Refusal
from remit.domain.runners.spec import Policy
from remit.domain.runners.trust import require_judge
from remit.domain.runs.state import RunEnding
from remit.domain.secrets import mask
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.runners import Runners
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.attempts import queue
from remit.service.attempts.interruptions import suspend
from remit.service.attempts.packets import task_of
from remit.service.ports.processes import Stop
from remit.service.runs.calls import Job
from remit.service.runs.lifecycle import start_run
from remit.service.runs.loop import perform


def judge(app: App, attempt: Attempt, unwanted: Stop) -> None:
    commit = attempt.order.commit or ""
    try:
        opinion = _ask_judge(app, attempt, commit, unwanted)
    except Refusal as refusal:
        opinion = abstention(commit, attempt.order.runner, refusal.message)
    if opinion is None:
        return
    with app.log.transaction() as log:
        log.append(*decide.give_opinion(*queue.with_mission(log, attempt.attempt_id), opinion, log.now))


def _ask_judge(app: App, attempt: Attempt, commit: str, unwanted: Stop) -> Opinion | None:
    """None if the judge cannot work for now, and is queued again."""
    name = attempt.order.runner
    with app.log.read() as view:
        mission, brain = view.of(Board)[attempt.mission_id], view.of(Brains)[attempt.brain_id]
        runner = require_judge(view.of(Runners).named(name), brain, app.specs.digest, name)
        task, authors = task_of(view, mission), _authors(view.of(Runs), attempt.mission_id)
    candidate = candidate_to_judge(attempt, mission, runner, authors)
    if isinstance(candidate, Opinion):
        return candidate
    repository = candidate.common_dir
    diff = app.workspaces.diff(repository, candidate.base, commit) if candidate.base else ""
    prompt = judge_prompt(task, candidate, mask(diff))
    with app.workspaces.reading(repository, commit, brain.settings.target) as place:
        setting, cap_usd = decide.run_terms(attempt, runner, place.folder)
        # File contents are not stored, so the record has the prompt without the diff. No peer may judge for it.
        run_id, recorded = app.new_id("run"), judge_prompt(task, candidate, "")
        run = app.log.transact(
            lambda log: start_run(app, log, run_id, runner, recorded, setting, cap_usd=cap_usd, policy=Policy())
        )
        ending = perform(app, Job(run, runner, prompt, place, unwanted))
    if app.log.transact(lambda log: suspend(app, log, attempt.attempt_id, run_id, ending, Resumption())):
        return None
    return opinion_of(commit, runner.name, RunEnding(ending.status, mask(ending.output), mask(ending.remark)))


def _authors(runs: Runs, parent_id: str) -> set[str]:
    """The runners that built, and every peer that they handed to."""
    built = [run for run in runs.under(parent_id) if run.setting.workspace]
    return {run.runner_id for run in built}.union(*(_authors(runs, run.run_id) for run in built))
