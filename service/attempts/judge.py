"""The judge reads a candidate, and gives an opinion that moves nothing."""

from remit.domain.attempts import decide
from remit.domain.attempts.events import Opinion
from remit.domain.attempts.opinions import abstention, judge_prompt, opinion_of
from remit.domain.attempts.state import Attempt
from remit.domain.refusals import Refusal
from remit.domain.runners.spec import Policy
from remit.domain.runners.trust import require_judge
from remit.domain.runs.events import RunSetting
from remit.domain.runs.state import Run, RunEnding
from remit.domain.secrets import mask
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.runners import Runners
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.attempts import queue
from remit.service.attempts.packets import task_of
from remit.service.ports.runners import Stop
from remit.service.runs.calls import Job
from remit.service.runs.lifecycle import start_run
from remit.service.runs.loop import perform


def judge(app: App, attempt: Attempt, unwanted: Stop) -> None:
    commit = attempt.order.commit or ""
    try:
        opinion = _read(app, attempt, commit, unwanted)
    except Refusal as refusal:
        opinion = abstention(commit, attempt.order.runner, refusal.message)
    with app.log.transaction() as log:
        log.append(*decide.give_opinion(*queue.with_mission(log, attempt.attempt_id), opinion, log.now))


def _read(app: App, attempt: Attempt, commit: str, unwanted: Stop) -> Opinion:
    order = attempt.order
    with app.log.read() as view:
        mission, brain = view.of(Board)[attempt.mission_id], view.of(Brains)[attempt.brain_id]
        runner, task = (
            require_judge(view.of(Runners).named(order.runner), brain, app.specs.digest, order.runner),
            task_of(view, mission),
        )
        authors = _authors(view.of(Runs), view.of(Runs).under(mission.mission_id))
    candidate = mission.candidate
    if candidate is None or candidate.commit != commit or candidate.host != app.host:
        return abstention(commit, runner.name, "the candidate is not here.")
    if runner.runner_id in authors or runner.name == mission.agent:
        return abstention(commit, runner.name, "it wrote this candidate.")
    repository = candidate.common_dir
    diff = app.workspaces.diff(repository, candidate.base, commit) if candidate.base else ""
    prompt = judge_prompt(task, candidate, mask(diff))
    with app.workspaces.reading(repository, commit) as place:
        with app.log.transaction() as log:
            setting = RunSetting(
                brain.brain_id, place.folder, mission.mission_id, mission.mission_id, None, order.automatic
            )
            cap_usd = min(order.cap_usd, runner.spec.max_cost_usd)
            # File contents are not stored, so the record has the prompt without the diff. No peer may judge for it.
            recorded = judge_prompt(task, candidate, "")
            run = start_run(app, log, app.new_id("run"), runner, recorded, setting, cap_usd=cap_usd, policy=Policy())
        ending = perform(app, Job(run, runner, prompt, place, unwanted))
    return opinion_of(commit, runner.name, RunEnding(ending.status, mask(ending.output), mask(ending.remark)))


def _authors(runs: Runs, of: list[Run]) -> set[str]:
    """The runners that built, and every peer that they handed to."""
    built = [run for run in of if run.setting.workspace]
    return {run.runner_id for run in built}.union(*(_authors(runs, runs.under(run.run_id)) for run in built))
