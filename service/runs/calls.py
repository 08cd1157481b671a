"""One call to a runner's program, with the money that it may spend."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from remit.domain.checkouts import Snapshot
from remit.domain.instants import Instant
from remit.domain.processes import Exited
from remit.domain.refusals import Refusal
from remit.domain.runners.events import Runner
from remit.domain.runners.spec import Format
from remit.domain.runs import decide
from remit.domain.runs.events import Purpose, RunStatus
from remit.domain.runs.replies import Reply, not_started, priced, reply_of
from remit.domain.runs.retries import Retries
from remit.domain.runs.state import STOPPED, Run, RunEnding
from remit.domain.wording import dollars
from remit.projections.runners import Runners
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.delegation.excerpts import for_a_runner
from remit.service.lines.runners import run_recording_lines
from remit.service.ports.processes import Stop
from remit.service.ports.runners import Launch, Workplace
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
    retries: Retries = field(default_factory=Retries)
    """Those that an interrupted run before it had used."""
    may_wait: bool = False
    """Whether a later attempt could go on from it, so that its agent may ask the owner, and it may wait for a peer."""


def call(app: App, job: Job, purpose: Purpose, prompt: str) -> RunEnding:
    run, spec, working = job.run, job.runner.spec, purpose is Purpose.WORK
    if job.stop():
        return STOPPED
    with app.log.transaction() as log:
        held = log.of(Runners).held(log.now).get(run.runner_id)
        started = decide.start_call(log.of(Runs)[run.run_id], purpose, log.now, held)
        if isinstance(started, RunEnding):
            return started
        log.append(started)

    choosing = purpose is Purpose.SELECTION
    command, budget = spec.ask or () if choosing else spec.command, started.budget_usd
    app.programs.note(run.setting.log, f"{run.runner} {'chooses' if choosing else 'works'}, with {dollars(budget)}.")
    own = (run.run_id if working else None, run.agent)
    prompt = for_a_runner(app, prompt, job.place.folder) if working else prompt
    launch = Launch(job.runner, command, job.place, prompt, run.setting.log, budget, *own)
    before = _files_of(app, job.place)
    try:
        exited = run_recording_lines(app, run, launch, job.stop)
        reply = _metered(app, launch, exited, reply_of(spec, exited, budget, stopped=job.stop()), started.at)
    except Refusal as refusal:
        app.programs.note(run.setting.log, refusal.message)
        reply = Reply(RunStatus.CANCELLED, "", 0.0) if job.stop() else not_started(refusal)

    if reply.outage:
        reply = priced(reply, changed_files=_files_of(app, job.place) != before)
    end_children(app, run.run_id)
    with app.log.transaction() as log:
        log.append(*decide.end_call(log.of(Runs)[run.run_id], reply, log.now))
        log.append(*decide.hold_after(log.of(Runners).holds.get(run.runner_id), job.runner, purpose, reply, log.now))
    return RunEnding(reply.status, reply.output, reply.remark, outage=reply.outage.kind if reply.outage else None)


def _metered(app: App, launch: Launch, exited: Exited, reply: Reply, started_at: Instant) -> Reply:
    from remit.domain.runs import metering  # An idle sweep runs nothing.

    form = launch.runner.spec.output
    thread_id = metering.codex_thread_in(exited.stdout) if form is Format.CODEX else None
    rollouts = app.transcripts.codex_thread(thread_id, launch.place.variables) if thread_id else []
    output = metering.CallOutput(form, launch.command, exited.stdout, started_at, rollouts)
    return metering.metered(reply, output, app.prices)


def _files_of(app: App, place: Workplace) -> Snapshot | None:
    """None where git cannot say."""
    with suppress(Refusal, OSError):
        if checkout := app.places.locate(place.folder):
            return app.changes.snapshot(checkout)
    return None


def check(app: App, job: Job, reply: RunEnding) -> RunEnding:
    """Run the runner's own `verify` commands on an answer, whoever gave it, and then the mission's gate.

    A failure or a question is not checked.
    """
    reply = decide.with_question(reply, job.task) if job.may_wait else reply
    if reply.status is not RunStatus.SUCCESS:
        return reply
    answer = reply.output
    for command in job.runner.spec.verify:
        exited = app.programs.run(Launch(job.runner, command, job.place, answer, job.run.setting.log), job.stop)
        if exited.status != 0:
            remark = f"`{' '.join(command)}` {exited.described(job.runner.spec.timeout_s)}\n{exited.tail}"
            return replace(STOPPED, output=answer) if job.stop() else RunEnding(RunStatus.VERIFY_FAILED, answer, remark)
    return replace(job.prove() or RunEnding(RunStatus.SUCCESS), output=answer)
