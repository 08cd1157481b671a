"""Records a run's start and end. No run ends before its children have."""

from collections.abc import Sequence

from remit.domain.delegation.excerpts import without_code
from remit.domain.presences.state import presence_id
from remit.domain.runners.events import Runner
from remit.domain.runners.spec import Policy
from remit.domain.runs import decide
from remit.domain.runs.events import Lineage, RunSetting, RunStarted, RunStatus
from remit.domain.runs.hand_offs import Peer
from remit.domain.runs.state import Run, RunEnding
from remit.projections.presences import Roster
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.missions.workspaces import close_workspace
from remit.service.ports.log import Transaction, View
from remit.service.presences import record_leave

STOPPED_WITH_PARENT = RunEnding(RunStatus.CANCELLED, remark="It was stopped with the run that handed it the task.")


def start_run(
    app: App,
    log: Transaction,
    run_id: str,
    runner: Runner,
    task: str,
    setting: RunSetting,
    *,
    cap_usd: float | None = None,
    policy: Policy | None = None,
    lineage: Lineage | None = None,
) -> Run:
    agents = {run.agent for run in log.of(Runs).running() if run.setting.brain_id == setting.brain_id}
    present = log.of(Roster).presences.get(presence_id(setting.brain_id or "", runner.name))
    facts = (app.programs.this_process(), bool(present) or runner.name in agents)
    log.append(decide.start(run_id, runner, without_code(task), setting, *facts, log.now, cap_usd, policy, lineage))
    return log.of(Runs)[run_id]


def finish_run(app: App, run_id: str, ending: RunEnding, peers: Sequence[Peer] | None = None) -> None:
    end_children(app, run_id)
    app.log.transact(lambda log: _finish(log, run_id, ending, peers))


def end_children(app: App, run_id: str) -> None:
    """Stop the peers that an agent started and did not wait for. What they wrote is kept on their branches."""
    with app.log.read() as view:
        runs = view.of(Runs)
        children = [runs[each.child_run_id] for each in runs[run_id].hand_offs if each.status is RunStatus.RUNNING]
    for child in children:
        finish_run(app, child.run_id, STOPPED_WITH_PARENT)
        close_peers_workspace(app, child)


def close_peers_workspace(app: App, run: Run) -> None:
    if run.setting.workspace and run.setting.mission_id:
        close_workspace(app, run.setting.workspace, run.setting.mission_id, run.runner)


def task_of(view: View, run_id: str) -> str:
    return next(event.task for event in view.events(run_id) if isinstance(event, RunStarted))


def _finish(log: Transaction, run_id: str, ending: RunEnding, peers: Sequence[Peer] | None) -> None:
    runs = log.of(Runs)
    for each in runs[run_id].hand_offs:  # One may have started since `end_children` looked.
        _finish(log, each.child_run_id, STOPPED_WITH_PARENT, None)
    run = runs[run_id]
    parent = runs[run.delegator] if run.delegator else None
    log.append(*decide.finish(run, parent, ending, peers, runs.delegated_cost(run), log.now))
    if run.running and run.setting.brain_id:
        record_leave(log, run.setting.brain_id, run.agent)
