"""One call to a runner's program, with the money that it may spend."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from remit.domain.runners.events import Runner
from remit.domain.runners.spec import Mode
from remit.domain.runs.events import CallEnded, CallStarted, Purpose, RunStatus
from remit.domain.runs.replies import Reply, read_reply
from remit.domain.runs.state import STOPPED, Run, RunEnding
from remit.domain.wording import dollars
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.ports.runners import Exited, Launch, Stop, Workplace
from remit.service.runs.lifecycle import end_children

_QUOTED_CHARACTERS = 2_000


def never() -> bool:
    return False


@dataclass(frozen=True)
class Job:
    run: Run
    """As it started."""
    runner: Runner
    task: str
    place: Workplace
    stop: Stop = never
    prove: Callable[[], RunEnding | None] = lambda: None
    """A mission's gate: what is wrong with the work, if anything."""
    again: Callable[[], None] = lambda: None
    """Told before each further try."""


def call(app: App, job: Job, purpose: Purpose, prompt: str) -> RunEnding:
    run, spec, working = job.run, job.runner.spec, purpose is Purpose.WORK
    if job.stop():
        return STOPPED
    with app.log.transaction() as log:
        now = log.of(Runs)[run.run_id]
        if not now.running:
            return STOPPED
        if now.budget.left <= 0:
            return RunEnding(
                RunStatus.BUDGET, remark=f"It has spent {dollars(now.budget.spent)}, and may spend no more."
            )
        budget = now.budget.agent_budget(run.policy.budget_share * (working and run.policy.allows(Mode.MODEL_CHOICE)))
        log.append(CallStarted(run.run_id, run.setting.brain_id, purpose, budget, at=log.now))

    app.programs.note(run.setting.log, f"{run.runner} {'works' if working else 'chooses'}, with {dollars(budget)}.")
    command = spec.command if working else spec.ask or ()
    own = (run.run_id if working else None, run.agent)
    exited = app.programs.run(Launch(job.runner, command, job.place, prompt, run.setting.log, budget, *own), job.stop)
    reply = _reply(job, exited, budget)

    end_children(app, run.run_id)
    with app.log.transaction() as log:
        if log.of(Runs)[run.run_id].running:
            facts = (purpose, reply.status, reply.cost_usd, reply.turns)
            log.append(CallEnded(run.run_id, run.setting.brain_id, *facts, at=log.now))
    return RunEnding(reply.status, reply.output, reply.remark)


def checked(app: App, job: Job, answer: str) -> RunEnding:
    """The runner's own `verify` commands on an answer, whoever gave it, and then the mission's gate."""
    for command in job.runner.spec.verify:
        exited = app.programs.run(Launch(job.runner, command, job.place, answer, job.run.setting.log), job.stop)
        if exited.status != 0:
            if job.stop():
                return replace(STOPPED, output=answer)
            return RunEnding(
                RunStatus.VERIFY_FAILED, answer, f"`{' '.join(command)}` {_ended(job, exited)}\n{exited.tail}"
            )
    return replace(job.prove() or RunEnding(RunStatus.SUCCESS), output=answer)


def _reply(job: Job, exited: Exited, budget: float) -> Reply:
    """The cost that it printed counts, however it ended."""
    reply = read_reply(job.runner.spec.output, exited.stdout)
    if exited.status == 0 and reply.status is RunStatus.SUCCESS:
        return reply
    if exited.timed_out:
        status = RunStatus.TIMEOUT
    elif exited.status is None or job.stop():
        status = RunStatus.CANCELLED
    elif reply.status is RunStatus.BUDGET or (reply.cost_usd and reply.cost_usd >= budget):
        status = RunStatus.BUDGET
    else:
        status = RunStatus.FAILURE
    said = "" if exited.status is None else f" {reply.remark}".rstrip()
    tail = f"{reply.output[-_QUOTED_CHARACTERS:]}\n{exited.errors}".strip() if reply.complete else exited.tail
    return replace(reply, status=status, remark=f"{job.run.runner} {_ended(job, exited)}{said}\n{tail}".strip())


def _ended(job: Job, exited: Exited) -> str:
    if exited.timed_out:
        return f"did not end within {job.runner.spec.timeout_s:g} s."
    return "was stopped." if exited.status is None else f"exited with status {exited.status}."
