"""Starts a run in the current folder, or a peer's run for an agent that asks."""

from remit.domain.attempts.gate_lines import naming_gate
from remit.domain.brains.state import Brain
from remit.domain.callers import Caller
from remit.domain.delegation.packet import packet_id_in
from remit.domain.runners.events import Runner
from remit.domain.runners.trust import require_usable
from remit.domain.runs.decide import fork, require_outside_run
from remit.domain.runs.events import Lineage, RunSetting
from remit.domain.runs.hand_offs import ask, refusal
from remit.domain.runs.state import Run
from remit.domain.secrets import admit_required
from remit.projections.blocks import Blocks
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.delegations import Delegations
from remit.projections.runners import Runners
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.brains.binding import bind, sight, sight_by_id
from remit.service.brains.proof import gate_of
from remit.service.delegation.lookup import load_delegation
from remit.service.memory.isolation import screened_prompt
from remit.service.ports.log import View
from remit.service.ports.processes import Stop
from remit.service.ports.runners import Workplace
from remit.service.runners.trust import find_runner
from remit.service.runs.calls import Job
from remit.service.runs.hand_offs import asking_run, peers_of, record_hand_off
from remit.service.runs.lifecycle import start_run, task_of
from remit.service.runs.loop import PeerResult, hand_over, perform


def run(app: App, caller: Caller, name: str | None, task: str, fork_of: str | None, stop: Stop) -> str:
    """Run a runner in the caller's folder until it ends, and give the run's id."""
    require_outside_run(caller)
    brain = bind(app, caller).brain if app.places.locate(caller.cwd) else None
    run_id = app.new_id("run")
    with app.log.transaction() as log:
        runner, lineage = resolve(app, log, caller, brain, name, fork_of)
        if held := log.of(Runners).held(log.now).get(runner.runner_id):
            raise held.refusal()
        task = _task_again(app, log, log.of(Runs)[lineage.parent_run_id], caller.cwd) if lineage else task
        task, setting = admit_required(task, "task"), RunSetting(brain.brain_id if brain else None, caller.cwd, run_id)
        started = start_run(app, log, run_id, runner, task, setting, lineage=lineage)
    with app.log.patiently(stop):
        perform(app, Job(started, runner, task, Workplace(caller.cwd), stop))
    return run_id


def ask_peer(app: App, caller: Caller, name: str, task: str, stop: Stop) -> PeerResult:
    """Hand a task from the caller's run to a peer and wait for it."""
    task = admit_required(task, "task")
    with app.log.transaction() as log:
        parent = asking_run(app, log, caller)
        peers = peers_of(app, log, parent.run_id)
        started = record_hand_off(app, log, parent, ask(parent, peers, name, app.new_id("run"), log.now), task)
    if started is None:  # Outside the transaction, so that the skip stays on the record.
        raise refusal(parent, peers, name)
    child, runner = started
    with app.log.patiently(stop):
        return hand_over(app, parent, child, runner, task, Workplace(parent.setting.folder), stop)


def resolve(
    app: App, view: View, caller: Caller, brain: Brain | None, name: str | None, fork_of: str | None
) -> tuple[Runner, Lineage | None]:
    """Find the runner to use, and a fork's lineage. With no `name`, a fork has the runner of the run it repeats."""
    named = find_runner(view, sight(app, view, caller, owners_view=True), name) if name else None
    if fork_of is None:
        return require_usable(named, brain, app.specs.digest), None
    forked = view.of(Runs).find(sight_by_id(app, view, caller), fork_of)
    home = view.of(Brains)[forked.setting.brain_id].name if forked.setting.brain_id else None
    lineage = fork(forked, brain.brain_id if brain else None, home)
    runner = named or view.of(Runners).runners.get(forked.runner_id)
    return require_usable(runner, brain, app.specs.digest, forked.runner), lineage


def _task_again(app: App, view: View, run: Run, folder: str) -> str:
    """A run's task with today's gate, and its packet screened again, as it may quote a brain that is now isolated."""
    task = task_of(view, run.run_id)
    name = packet_id_in(task)
    if not (name and run.setting.brain_id and view.of(Delegations).rows.get(name)):
        return task
    packet = load_delegation(view, name).packet
    brain = view.of(Brains)[run.setting.brain_id]
    mission = view.of(Board).missions.get(run.setting.mission_id or "")
    today = gate_of(app, brain, view.of(Blocks).get(mission.block_id if mission else None), folder)
    gate = today.command if today else packet.gate or ""
    task, stored, screened = (
        naming_gate(text, gate)
        for text in (task, packet.prompt_markdown, screened_prompt(view, brain.brain_id, packet))
    )
    return task.replace(stored, screened)
