"""A run's start and end on the record. No run ends before its children have."""

from msgspec.structs import replace

from remit.domain.limits import MAX_TEXT_BYTES
from remit.domain.presences.state import presence_id
from remit.domain.runners.events import Runner
from remit.domain.runners.spec import Policy
from remit.domain.runs.events import (
    CallEnded,
    HandOffFinished,
    Lineage,
    Referral,
    RunFinished,
    RunSetting,
    RunStarted,
    RunStatus,
    SkipReason,
)
from remit.domain.runs.state import Run, RunEnding
from remit.domain.secrets import mask
from remit.projections.brains import Brains
from remit.projections.presences import Roster
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.ports.log import Transaction
from remit.service.presences import record_leave

STOPPED_WITH_PARENT = RunEnding(RunStatus.CANCELLED, remark="It was stopped with the run that handed it the task.")
_CUT = b"[Its start was left out.]\n"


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
    """Its presence has the runner's name, unless another has it already."""
    taken = {run.agent for run in log.of(Runs).running() if run.setting.brain_id == setting.brain_id}
    present = log.of(Roster).presences.get(presence_id(setting.brain_id or "", runner.name))
    agent = f"{runner.name}/{run_id[-6:]}" if present or runner.name in taken else runner.name
    terms = (cap_usd or runner.spec.max_cost_usd, policy or runner.spec.delegation, lineage)
    who = (run_id, setting.brain_id, runner.runner_id, runner.name, agent)
    log.append(RunStarted(*who, task, setting, *terms, app.programs.this_process(), at=log.now))
    return log.of(Runs)[run_id]


def finish_run(app: App, run_id: str, ending: RunEnding, referrals: tuple[Referral, ...] = ()) -> Run:
    """The first to finish a run says how it ended. A call that never reported leaves its cost unknown."""
    end_children(app, run_id)
    with app.log.transaction() as log:
        _finish(log, run_id, ending, referrals)
        return log.of(Runs)[run_id]


def end_children(app: App, run_id: str) -> None:
    """Those that an agent started and did not wait for. What they wrote is kept on their branches."""
    with app.log.read() as view:
        runs = view.of(Runs)
        children = [runs[each.child_run_id] for each in runs[run_id].hand_offs if each.status is RunStatus.RUNNING]
    for child in children:
        finish_run(app, child.run_id, STOPPED_WITH_PARENT)
        close_workspace(app, child)


def close_workspace(app: App, run: Run) -> None:
    if run.setting.workspace and run.setting.brain_id:
        with app.log.read() as view:
            clone = view.of(Brains)[run.setting.brain_id].primary(app.host)
        if clone and (kept := app.workspaces.close(run.setting.workspace, clone.root, run.runner)):
            app.programs.note(run.setting.log, f"Kept {kept}: not all in it is on its branch.")


def _finish(log: Transaction, run_id: str, ending: RunEnding, listed: tuple[Referral, ...]) -> None:
    runs = log.of(Runs)
    run, brain_id = runs[run_id], runs[run_id].setting.brain_id
    if not run.running:
        return
    for each in run.hand_offs:
        _finish(log, each.child_run_id, STOPPED_WITH_PARENT, ())
    if run.current_call:
        log.append(CallEnded(run_id, brain_id, run.current_call, ending.status, None, None, at=log.now))
    ending = replace(ending, output=_admitted(ending.output), remark=_admitted(ending.remark))
    referrals = _referrals(run, listed)
    log.append(RunFinished(run_id, brain_id, ending.status, ending.output, ending.remark, referrals, at=log.now))
    if brain_id:
        record_leave(log, brain_id, run.agent)
    if run.delegator:
        mode = next(each.mode for each in runs[run.delegator].hand_offs if each.child_run_id == run_id)
        outcome = (ending.status, runs[run_id].cost_usd, runs[run_id].charged_usd)
        log.append(HandOffFinished(run.delegator, brain_id, mode, run.runner, run_id, *outcome, at=log.now))


def _referrals(run: Run, listed: tuple[Referral, ...]) -> tuple[Referral, ...]:
    """A reason that was given during the run outranks a mere listing. Beside a chosen peer, only the unfit show."""
    referrals = {referral.harness: referral for referral in (*listed, *run.referrals)}.values()
    return tuple(referral for referral in referrals if not run.hand_offs or referral.reason is SkipReason.BELOW_FITNESS)


def _admitted(text: str) -> str:
    """The end of an answer is its conclusion, so a long one loses its start."""
    whole = mask(text).encode()
    kept = whole if len(whole) <= MAX_TEXT_BYTES else _CUT + whole[len(_CUT) - MAX_TEXT_BYTES :]
    return kept.decode(errors="ignore")
