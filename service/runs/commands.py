"""Running a runner in the current folder."""

from remit.domain.brains.state import Brain
from remit.domain.callers import Caller
from remit.domain.delegation.packet import packet_id_in
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.events import Runner
from remit.domain.runners.spec import Mode, Policy
from remit.domain.runners.trust import require_usable
from remit.domain.runs.budget import RunBudget
from remit.domain.runs.events import Lineage, LineageKind, RunSetting
from remit.domain.runs.peers import Peer
from remit.domain.runs.state import Run
from remit.domain.secrets import admit_required
from remit.domain.values import Value
from remit.projections.brains import Brains
from remit.projections.delegations import Delegations
from remit.projections.runners import Runners
from remit.service.app import App
from remit.service.brains.binding import bind, sight, sight_by_id
from remit.service.delegation.lookup import load_delegation
from remit.service.memory.reader import sight_from
from remit.service.memory.screening import screened
from remit.service.ports.log import View
from remit.service.ports.runners import Stop, Workplace
from remit.service.queries.runs import RunResult, find_run, result_of, task_of
from remit.service.runners.trust import find_runner
from remit.service.runs.calls import Job, never
from remit.service.runs.hand_offs import weighed
from remit.service.runs.lifecycle import start_run
from remit.service.runs.loop import perform


class RunRequest(Value, frozen=True):
    runner: str | None
    """None repeats a forked run with its own runner."""
    task: str | None = None
    fork: str | None = None


class DryRun(Value, frozen=True):
    runner: str
    max_cost_usd: float
    budget_usd: float
    """What its own program would be given."""
    child_cap_usd: float | None
    """The most that a first peer would be given."""
    delegation: Policy
    peers: list[Peer]
    dry_run: bool = True


def run(app: App, caller: Caller, request: RunRequest, stop: Stop = never) -> RunResult:
    if caller.run_id:
        message = "A run that started another would escape its own budget."
        raise Refusal(Code.HANDOFF_REFUSED, message, "Hand the task over with `remit peer ask NAME TASK`.")
    brain = bind(app, caller).brain if app.places.locate(caller.cwd) else None
    run_id = app.new_id("run")
    with app.log.transaction() as log:
        runner, task, lineage = _wanted(app, log, caller, brain, request)
        task, setting = admit_required(task, "task"), RunSetting(brain.brain_id if brain else None, caller.cwd, run_id)
        started = start_run(app, log, run_id, runner, task, setting, lineage=lineage)
    perform(app, Job(started, runner, task, Workplace(caller.cwd), stop))
    return result_of(app, run_id)


def dry_run(app: App, caller: Caller, request: RunRequest) -> DryRun:
    brain = bind(app, caller).brain if app.places.locate(caller.cwd) else None
    with app.log.read() as view:
        runner, _, _ = _wanted(app, view, caller, brain, request)
        policy, purse = runner.spec.delegation, RunBudget(runner.spec.max_cost_usd)
        peers = weighed(app, view, brain.brain_id if brain else None, policy, purse, [runner.runner_id])
    budget = purse.agent_budget(policy.budget_share * policy.allows(Mode.MODEL_CHOICE))
    if not policy.enabled:
        return DryRun(runner.name, purse.limit, budget, None, policy, [])
    return DryRun(runner.name, purse.limit, budget, purse.child_cap(policy.budget_share, purse.limit), policy, peers)


def _wanted(
    app: App, view: View, caller: Caller, brain: Brain | None, request: RunRequest
) -> tuple[Runner, str, Lineage | None]:
    named = find_runner(view, sight(app, view, caller, owners_view=True), request.runner) if request.runner else None
    if request.fork is None:
        return require_usable(named, brain, app.specs.digest), request.task or "", None
    forked = find_run(view, sight_by_id(app, view, caller), request.fork)
    if (home := forked.setting.brain_id) != (brain.brain_id if brain else None):
        where = f"the brain {view.of(Brains)[home].name}" if home else "no repository"
        raise Refusal(Code.BRAIN_MISMATCH, f"That run was in {where}.", "Fork it there.", run_id=forked.run_id)
    runner = require_usable(
        named or view.of(Runners).runners.get(forked.runner_id), brain, app.specs.digest, forked.runner
    )
    return runner, _task_again(view, forked), Lineage(LineageKind.FORK, forked.run_id, forked.runner_id, 0, ())


def _task_again(view: View, run: Run) -> str:
    """A packet in it may quote a claim of a brain that has been isolated since."""
    task = task_of(view, run.run_id)
    name = packet_id_in(task)
    if not (name and run.setting.brain_id and view.of(Delegations).rows.get(name)):
        return task
    packet = load_delegation(view, name).packet
    return task.replace(
        packet.prompt_markdown, screened(view, sight_from(view, run.setting.brain_id), packet).prompt_markdown
    )
