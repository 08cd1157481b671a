"""The loop of a run: hand off or work, check, try again, and hand off at the last."""

from msgspec.structs import replace

from remit.domain.attempts.leftovers import Leftovers, commits_aside
from remit.domain.gates import Gate
from remit.domain.missions.titles import StockSubject
from remit.domain.presences.events import AgentKind, Intent, Presence
from remit.domain.refusals import Refusal
from remit.domain.runners.events import Runner
from remit.domain.runners.spec import Mode
from remit.domain.runs import hand_offs
from remit.domain.runs.decide import NextStep, after_try, ending_for
from remit.domain.runs.events import Purpose, RunStatus, SkipReason
from remit.domain.runs.prompts import retry_prompt, selection_prompt
from remit.domain.runs.retries import Retries
from remit.domain.runs.state import STOPPED, Run, RunEnding
from remit.domain.secrets import mask
from remit.domain.values import Value
from remit.projections.brains import Brains
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.brains.binding import primary_root
from remit.service.brains.proof import gate_of
from remit.service.missions.workspaces import record_left
from remit.service.ports.log import Transaction
from remit.service.ports.processes import Stop
from remit.service.ports.runners import Workplace
from remit.service.presences import record_beat
from remit.service.proofs import with_environment
from remit.service.runs.calls import Job, call, check
from remit.service.runs.hand_offs import peers_of, record_hand_off
from remit.service.runs.lifecycle import close_peers_workspace, finish_run


class PeerResult(Value, frozen=True):
    """All that comes back from a peer."""

    run_id: str
    ending: RunEnding
    commit: str | None = None
    adopted: bool = False


def perform(app: App, job: Job, working_set: tuple[str, ...] = ()) -> RunEnding:
    """Carry a started run out, and finish it whatever happens."""
    ending, run = STOPPED, job.run
    try:
        _join_roster(app, job, working_set)
        ending = _work(app, job)
    except Refusal as refusal:
        ending = RunEnding(RunStatus.FAILURE, remark=refusal.message)
    finally:
        with app.log.read() as view:
            peers = peers_of(app, view, run.run_id) if run.policy.enabled else None
        finish_run(app, run.run_id, ending, peers)
        app.programs.note(run.setting.log, f"{run.runner} ended: {ending.status}.")
    return ending


def hand_over(app: App, parent: Run, child: Run, runner: Runner, task: str, place: Workplace, stop: Stop) -> PeerResult:
    """Run an admitted child. In a mission it has a worktree of its own, and its parent adopts what it committed."""
    ended = app.log.watch(lambda view: not view.of(Runs)[child.run_id].running)

    def stopped() -> bool:
        return ended() or stop()

    own, theirs = parent.setting.workspace, child.setting.workspace
    if not (own and theirs and parent.setting.brain_id):
        return PeerResult(child.run_id, perform(app, Job(child, runner, task, place, stopped)))

    with app.log.read() as view:
        brain = view.of(Brains)[parent.setting.brain_id]
        midway = view.of(Runs)[parent.run_id].current_call is Purpose.WORK
    root, branch = primary_root(app, brain), f"remit/{parent.setting.mission_id}-{child.run_id}"
    try:
        # A peer that is asked midway builds on the agent's work. One that takes over gets none of a failed try.
        start = (
            app.workspaces.commit(own, parent.runner, StockSubject.SO_FAR) if midway else app.workspaces.start_of(own)
        )
        gate = runner.with_search_path(
            gate_of(app, brain, None, root) or Gate("", brain.settings.setup, target=brain.settings.target)
        )
        with app.log.read() as view:
            gate = with_environment(app, view, brain.brain_id, gate)
        place = app.workspaces.open(theirs, root, branch, start, gate, stopped)
        ending = perform(app, Job(child, runner, task, place, stopped))
        commit = app.workspaces.commit(theirs, child.runner, StockSubject.OF_A_PEER)
        succeeded = ending.status is RunStatus.SUCCESS
        adopted = succeeded and app.workspaces.adopt(own, commit, parent.runner, replacing=not midway)
    except (Refusal, OSError) as error:
        ending, commit, adopted = ending_for(error), None, False
        finish_run(app, child.run_id, ending)
    close_peers_workspace(app, child)
    if kept_by := app.repositories.commit(parent.setting.folder):
        app.workspaces.drop_branch(root, branch, kept_by)
    if app.repositories.commit(root, f"refs/heads/{branch}"):
        app.programs.note(child.setting.log, stays := f"The work of {child.runner} stays on the branch {branch}.")
        ending = replace(ending, remark=f"{ending.remark.rstrip()}\n{stays}")
        if parent.setting.mission_id:
            record_left(app, parent.setting.mission_id, Leftovers(warnings=tuple(commits_aside([branch]))))
    return PeerResult(child.run_id, ending, commit, adopted)


def _work(app: App, job: Job) -> RunEnding:
    retries, last = job.retries, RunEnding(RunStatus.VERIFY_FAILED)
    if not retries.used and (handed := _hand_off(app, job, Mode.ON_START)):
        return handed
    if retries.peer_id and (handed := _hand_off_at_last(app, job, retries := replace(retries, peer_id=None))):
        return handed
    while True:
        reply = call(app, job, Purpose.WORK, retry_prompt(job.task, retries.remark) if retries.used else job.task)
        checked = check(app, job, reply)
        last = checked if reply.status is RunStatus.SUCCESS else replace(checked, output=reply.output or last.output)
        match after_try(last.status, retries.used, job.runner.spec.retries):
            case NextStep.END:
                return replace(last, retries=retries)
            case NextStep.HAND_OFF:
                return _hand_off_at_last(app, job, replace(retries, remark=mask(last.remark))) or last
        job.again()
        retries = Retries(retries.used + 1, mask(last.remark))


def _hand_off_at_last(app: App, job: Job, retries: Retries) -> RunEnding | None:
    """Give the task to a peer now that the retries are spent, or end the run so that it waits for one that is held."""
    if handed := _hand_off(app, job, Mode.ON_VERIFY_FAIL):
        return replace(handed, retries=retries)
    if not (job.may_wait and job.run.policy.allows(Mode.ON_VERIFY_FAIL)):
        return None
    with app.log.read() as view:
        peer = hand_offs.awaited_peer(view.of(Runs)[job.run.run_id], peers_of(app, view, job.run.run_id))
    if peer is None:
        return None
    remark = f"It waits for its peer {peer.name}, which is held."
    return RunEnding(RunStatus.UNAVAILABLE, remark=remark, retries=replace(retries, peer_id=peer.runner_id))


def _select(app: App, job: Job, mode: Mode) -> tuple[Run, Runner] | RunEnding | None:
    """Have the runner choose a peer, in one `ask` call if any is offered. An ending means that it was interrupted."""
    with app.log.read() as view:
        offered = [peer for peer in peers_of(app, view, job.run.run_id) if not peer.barred]
    choice: hand_offs.Peer | SkipReason = SkipReason.NO_CANDIDATES
    if offered:
        prompt = selection_prompt(job.runner.spec, job.task, offered, failed=mode is Mode.ON_VERIFY_FAIL)
        reply = call(app, job, Purpose.SELECTION, prompt)
        if reply.status.is_interruption:
            return reply
        choice = hand_offs.chosen(reply, offered)

    def record(log: Transaction) -> tuple[Run, Runner] | None:
        run, peers = log.of(Runs)[job.run.run_id], peers_of(app, log, job.run.run_id)  # Choosing has cost money.
        decided = hand_offs.select(run, mode, peers, choice, app.new_id("run"), log.now)
        return record_hand_off(app, log, run, decided, job.task)

    return app.log.transact(record)


def _hand_off(app: App, job: Job, mode: Mode) -> RunEnding | None:
    """Let a peer do the task within the parent's timeout, and check its answer. None if the task stays here."""
    selected = _select(app, job, mode) if job.run.policy.allows(mode) else None
    if selected is None or isinstance(selected, RunEnding):
        return selected
    (child, runner), limit_s = selected, job.runner.spec.timeout_s
    deadline = app.programs.clock() + limit_s

    def stop() -> bool:
        return app.programs.clock() >= deadline or job.stop()

    ending = hand_over(app, job.run, child, runner, job.task, job.place, stop).ending
    if ending.status is RunStatus.UNAVAILABLE:  # As if it had been held before it was chosen.
        return None
    if ending.status is RunStatus.CANCELLED and app.programs.clock() >= deadline:
        return RunEnding(RunStatus.TIMEOUT, ending.output, f"Its peer {child.runner} did not end within {limit_s:g} s.")
    return check(app, job, ending)


def _join_roster(app: App, job: Job, working_set: tuple[str, ...]) -> None:
    """Put the run on the roster for as long as this process lives, since an agent cannot be relied on to beat."""
    run, checkout = job.run, app.places.locate(job.place.folder)
    if run.setting.brain_id is None or checkout is None:
        return
    with app.log.transaction() as log:
        parent = log.of(Runs)[run.delegator].agent if run.delegator else None
        intent = Intent.READ if run.setting.reads_only else Intent.MUTATE
        theme = run.setting.mission_id or run.run_id

        def declare(was: Presence) -> Presence:
            was = replace(was, kind=AgentKind.RUNNER, theme=theme, intent=intent, working_set=working_set)
            return replace(was, parent=parent, process=run.process, busy=True)

        record_beat(app, log, run.setting.brain_id, checkout, run.agent, declare)
