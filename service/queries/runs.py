"""Runs as they are shown: one result, or a whole tree."""

from msgspec.structs import asdict

from remit.domain.brains.sight import Sight
from remit.domain.callers import Caller
from remit.domain.instants import Instant
from remit.domain.limits import clip
from remit.domain.runners.spec import Mode
from remit.domain.runs.cost import Cost
from remit.domain.runs.events import Lineage, LineageKind, Referral, RunFinished, RunStatus
from remit.domain.runs.state import Run
from remit.domain.values import Value
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.runs import NO_BRAIN, Runs, sees
from remit.service.app import App
from remit.service.brains.binding import sight_by_id
from remit.service.ports.log import At, View
from remit.service.runs.lifecycle import task_of

LATEST = 20
_TASK_BYTES = 200


class RunResult(Value, frozen=True):
    run_id: str
    runner: str
    status: RunStatus
    output: str
    remark: str
    turns: int | None
    cost_usd: float | None
    """What the whole tree reported."""
    delegated_cost_usd: float | None
    """The part of it that peers spent."""
    cost: Cost
    referrals: tuple[Referral, ...]
    commit: str | None = None
    """A peer's work in a mission."""
    adopted: bool = False
    """Whether that commit was merged into the worktree of the run that asked."""


class RunNode(Value, frozen=True):
    run_id: str
    runner: str
    runner_id: str
    task: str
    """The first words of its task."""
    status: RunStatus
    cost_usd: float | None
    delegated_cost_usd: float | None
    cost: Cost
    cap_usd: float
    kind: LineageKind | None
    mode: Mode | None
    lineage: Lineage | None
    referrals: tuple[Referral, ...]
    mission_id: str | None
    started_at: Instant
    finished_at: Instant | None
    children: list["RunNode"]


class Tree(RunNode, frozen=True):
    asked: str
    """The run that was named. The tree is drawn from its root."""


class Trees(Value, frozen=True):
    runs: list[RunNode]


class RunDetail(Value, frozen=True):
    run: Run
    cost: Cost
    tree: RunNode
    """The whole tree that the run is in."""
    task: str
    finished: RunFinished | None


def detail(view: View, seen: Sight, typed: str) -> RunDetail:
    root = run = view.of(Runs).find(seen, typed)
    while root.lineage:
        root = view.of(Runs)[root.lineage.parent_run_id]
    cost, tree = view.of(Runs).cost(run), tree_of(view, root.run_id)
    return RunDetail(run, cost, tree, task_of(view, run.run_id), _finished(view, run.run_id))


def lineage(app: App, caller: Caller, typed: str, at: At = None) -> Tree:
    with app.log.read(at) as view:
        found = detail(view, sight_by_id(app, view, caller), typed)
    return Tree(**asdict(found.tree), asked=found.run.run_id)


def latest(app: App, caller: Caller, at: At = None) -> Trees:
    with app.log.read(at) as view:
        return Trees(latest_runs(view, sight_by_id(app, view, caller), LATEST))


def latest_runs(view: View, seen: Sight, limit: int) -> list[RunNode]:
    places = (NO_BRAIN, *(brain.brain_id for brain in view.of(Brains).all()))
    roots = view.of(Runs).latest((place for place in places if sees(seen, place)), limit)
    return [tree_of(view, run.run_id) for run in roots if seen.shows(run.setting.mission_id)]


def tree_of(view: View, run_id: str) -> RunNode:
    runs = view.of(Runs)
    run = runs[run_id]
    cost = runs.cost(run)
    return RunNode(
        run_id=run_id,
        runner=run.runner,
        runner_id=run.runner_id,
        task=clip(_gist(view, run), _TASK_BYTES),
        status=run.status,
        cost_usd=cost.usd,
        delegated_cost_usd=runs.delegated_cost(run).usd,
        cost=cost,
        cap_usd=run.budget.limit,
        kind=run.lineage.kind if run.lineage else None,
        mode=runs[run.delegator].hand_off_to(run_id).mode if run.delegator else None,
        lineage=run.lineage,
        referrals=run.referrals,
        mission_id=run.setting.mission_id,
        started_at=run.started_at,
        finished_at=run.finished_at,
        children=[tree_of(view, child.run_id) for child in runs.under(run_id)],
    )


def result_of(app: App, run_id: str, commit: str | None = None, adopted: bool = False) -> RunResult:
    with app.log.read() as view:
        run, ended = view.of(Runs)[run_id], _finished(view, run_id)
        cost, delegated = view.of(Runs).cost(run), view.of(Runs).delegated_cost(run)
    assert ended is not None
    outcome = (run.status, ended.output, ended.remark, run.turns, cost.usd, delegated.usd, cost)
    return RunResult(run_id, run.runner, *outcome, run.referrals, commit, adopted)


def _finished(view: View, run_id: str) -> RunFinished | None:
    return next((event for event in view.events(run_id) if isinstance(event, RunFinished)), None)


def _gist(view: View, run: Run) -> str:
    """A run's task or, since every mission's prompt begins alike, its mission's title, even for a peer."""
    task, mission_id = task_of(view, run.run_id), run.setting.mission_id
    if run.lineage is None:
        return view.of(Board)[mission_id].title if mission_id else task
    parent = view.of(Runs)[run.lineage.parent_run_id]
    return _gist(view, parent) if task == task_of(view, parent.run_id) else task
