"""One call to a runner's program, with the money that it may spend."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from remit.domain.runners.events import Runner
from remit.domain.runs import decide
from remit.domain.runs.events import Purpose, RunStatus
from remit.domain.runs.replies import reply_of
from remit.domain.runs.state import STOPPED, Run, RunEnding
from remit.domain.wording import dollars
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.ports.runners import Launch, Stop, Workplace
from remit.service.runs.lifecycle import end_children


@dataclass(frozen=True)
class Job:
    """A started run, with all that carrying it out needs."""

    run: Run
    runner: Runner
    task: str
    place: Workplace
    stop: Stop
    prove: Callable[[], RunEnding | None] = lambda: None
    """A mission's gate: what is wrong with the work, if anything."""
    again: Callable[[], None] = lambda: None
    """Called before each further try."""


def call(app: App, job: Job, purpose: Purpose, prompt: str) -> RunEnding:
    run, spec, working = job.run, job.runner.spec, purpose is Purpose.WORK
    if job.stop():
        return STOPPED
    with app.log.transaction() as log:
        started = decide.start_call(log.of(Runs)[run.run_id], purpose, log.now)
        if isinstance(started, RunEnding):
            return started
        log.append(started)

    command, budget = spec.command if working else spec.ask or (), started.budget_usd
    app.programs.note(run.setting.log, f"{run.runner} {'works' if working else 'chooses'}, with {dollars(budget)}.")
    own = (run.run_id if working else None, run.agent)
    exited = app.programs.run(Launch(job.runner, command, job.place, prompt, run.setting.log, budget, *own), job.stop)
    reply = reply_of(spec, exited, budget, stopped=job.stop())

    end_children(app, run.run_id)
    with app.log.transaction() as log:
        log.append(*decide.end_call(log.of(Runs)[run.run_id], reply, log.now))
    return RunEnding(reply.status, reply.output, reply.remark)


def check(app: App, job: Job, answer: str) -> RunEnding:
    """Run the runner's own `verify` commands on an answer, whoever gave it, and then the mission's gate."""
    for command in job.runner.spec.verify:
        exited = app.programs.run(Launch(job.runner, command, job.place, answer, job.run.setting.log), job.stop)
        if exited.status != 0:
            remark = f"`{' '.join(command)}` {exited.described(job.runner.spec.timeout_s)}\n{exited.tail}"
            return replace(STOPPED, output=answer) if job.stop() else RunEnding(RunStatus.VERIFY_FAILED, answer, remark)
    return replace(job.prove() or RunEnding(RunStatus.SUCCESS), output=answer)
