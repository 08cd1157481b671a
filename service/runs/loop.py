"""The loop of a run: hand off or work, check, try again, and hand off at the last."""

from msgspec.structs import replace

from remit.domain.gates import Gate
from remit.domain.presences.events import AgentKind, Intent, Presence
from remit.domain.refusals import Refusal
from remit.domain.runners.events import Runner
from remit.domain.runners.spec import Mode
from remit.domain.runs.events import Purpose, RunStatus, SkipReason
from remit.domain.runs.peers import referrals
from remit.domain.runs.prompts import retry_prompt
from remit.domain.runs.state import STOPPED, Run, RunEnding
from remit.domain.values import Value
from remit.projections.brains import Brains
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.brains.binding import primary_root
from remit.service.brains.proof import gate_of
from remit.service.ports.runners import Stop, Workplace
from remit.service.presences import record_beat
from remit.service.runs.calls import Job, call, checked
from remit.service.runs.hand_offs import peers_of, select
from remit.service.runs.lifecycle import close_workspace, finish_run


class Returned(Value, frozen=True):
    """All that comes back from a peer."""

    ending: RunEnding
    commit: str | None = None
    adopted: bool = False


def perform(app: App, job: Job, working_set: tuple[str, ...] = ()) -> RunEnding:
    """Carry a started run out, and finish it whatever happens."""
    ending, run = STOPPED, job.run
    try:
        _appear(app, job, working_set)
        ending = _work(app, job)
    except Refusal as refusal:
        ending = RunEnding(RunStatus.FAILURE, remark=refusal.message)
    finally:
        with app.log.read() as view:
            peers = peers_of(app, view, run.run_id) if run.policy.enabled else []
            handed_off = bool(view.of(Runs)[run.run_id].hand_offs)
        listing = run.policy.allows(Mode.MODEL_CHOICE) or handed_off
        finish_run(app, run.run_id, ending, referrals(peers, SkipReason.LISTED) if listing else ())
        app.programs.note(run.setting.log, f"{run.runner} ended: {ending.status}.")
    return ending


def hand_over(app: App, parent: Run, child: Run, runner: Runner, task: str, place: Workplace, stop: Stop) -> Returned:
    """Run an admitted child. In a mission it has a worktree of its own, and its parent adopts what it committed."""

    def stopped() -> bool:
        with app.log.read() as view:
            return not view.of(Runs)[child.run_id].running or stop()

    own, theirs = parent.setting.workspace, child.setting.workspace
    if not (own and theirs and parent.setting.brain_id):
        return Returned(perform(app, Job(child, runner, task, place, stopped)))

    with app.log.read() as view:
        brain = view.of(Brains)[parent.setting.brain_id]
        midway = view.of(Runs)[parent.run_id].current_call is Purpose.WORK
    root, branch = primary_root(app, brain), f"remit/{parent.setting.mission_id}-{child.run_id}"
    try:
        # A peer that is asked midway builds on the agent's work. One that takes over gets none of a failed try.
        start = (
            app.workspaces.commit(own, parent.runner, "Keep the work so far")
            if midway
            else app.workspaces.start_of(own)
        )
        gate = runner.with_search_path(gate_of(app, brain, None, root) or Gate("", brain.settings.setup))
        place = app.workspaces.open(theirs, root, branch, start, gate, stopped)
        ending = perform(app, Job(child, runner, task, place, stopped))
        commit = app.workspaces.commit(theirs, child.runner, f"Work of {child.runner}, for {parent.runner}")
        succeeded = ending.status is RunStatus.SUCCESS
        adopted = succeeded and app.workspaces.adopt(own, commit, parent.runner, replacing=not midway)
    except (Refusal, OSError) as error:
        ending, commit, adopted = RunEnding(RunStatus.FAILURE, remark=str(error)), None, False
        finish_run(app, child.run_id, ending)
    close_workspace(app, child)
    if kept_by := app.repositories.commit(parent.setting.folder):
        app.workspaces.drop_branch(root, branch, kept_by)
    if app.repositories.commit(root, f"refs/heads/{branch}"):
        app.programs.note(child.setting.log, stays := f"The work of {child.runner} stays on the branch {branch}.")
        ending = replace(ending, remark=f"{ending.remark.rstrip()}\n{stays}")
    return Returned(ending, commit, adopted)


def _work(app: App, job: Job) -> RunEnding:
    if handed := _hand_off(app, job, Mode.ON_START):
        return handed
    prompt, last = job.task, RunEnding(RunStatus.VERIFY_FAILED)
    for retry in range(job.runner.spec.retries + 1):
        if retry:
            job.again()
        reply = call(app, job, Purpose.WORK, prompt)
        if reply.status is not RunStatus.SUCCESS:
            last = replace(reply, output=reply.output or last.output)
            if retry and reply.status is RunStatus.BUDGET:
                break  # The retries that it can pay for are spent.
            return last
        last = checked(app, job, reply.output)
        if last.status is not RunStatus.VERIFY_FAILED:
            return last
        prompt = retry_prompt(job.task, last.remark)
    return _hand_off(app, job, Mode.ON_VERIFY_FAIL) or last


def _hand_off(app: App, job: Job, mode: Mode) -> RunEnding | None:
    """None if the task stays here. The parent's timeout bounds the whole of the child's work."""
    selected = select(app, job, mode) if job.run.policy.allows(mode) else None
    if selected is None or isinstance(selected, RunEnding):
        return selected
    (child, runner), limit_s = selected, job.runner.spec.timeout_s
    deadline = app.programs.clock() + limit_s

    def stop() -> bool:
        return app.programs.clock() >= deadline or job.stop()

    ending = hand_over(app, job.run, child, runner, job.task, job.place, stop).ending
    if ending.status is RunStatus.CANCELLED and app.programs.clock() >= deadline:
        return RunEnding(RunStatus.TIMEOUT, ending.output, f"Its peer {child.runner} did not end within {limit_s:g} s.")
    return checked(app, job, ending.output) if ending.status is RunStatus.SUCCESS else ending


def _appear(app: App, job: Job, working_set: tuple[str, ...]) -> None:
    """It stays on the roster for as long as this process lives, since an agent cannot be relied on to beat."""
    run, checkout = job.run, app.places.locate(job.place.folder)
    if run.setting.brain_id is None or checkout is None:
        return
    with app.log.transaction() as log:
        parent = log.of(Runs)[run.delegator].agent if run.delegator else None
        intent = Intent.READ if run.setting.mission_id and not run.setting.workspace else Intent.MUTATE
        theme = run.setting.mission_id or run.run_id

        def declare(was: Presence) -> Presence:
            was = replace(was, kind=AgentKind.RUNNER, theme=theme, intent=intent, working_set=working_set)
            return replace(was, parent=parent, process=run.process, busy=True)

        record_beat(app, log, run.setting.brain_id, checkout, run.agent, declare)
