"""Runs as they are shown: one result, or a whole tree."""

from msgspec.structs import asdict

from remit.domain import ids
from remit.domain.brains.sight import Sight
from remit.domain.callers import Caller
from remit.domain.instants import Instant
from remit.domain.limits import clip
from remit.domain.refusals import Code
from remit.domain.runners.spec import Mode
from remit.domain.runs.events import Lineage, LineageKind, Referral, RunFinished, RunStarted, RunStatus
from remit.domain.runs.state import Run
from remit.domain.values import Value
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.runs import NO_BRAIN, Runs
from remit.service.app import App
from remit.service.brains.binding import sight_by_id
from remit.service.ports.log import At, View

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
    """For the whole tree."""
    delegated_cost_usd: float | None
    """The part of it that peers spent."""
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
    """Its start."""
    status: RunStatus
    cost_usd: float | None
    delegated_cost_usd: float | None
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


def lineage(app: App, caller: Caller, typed: str, at: At = None) -> Tree:
    with app.log.read(at) as view:
        root = asked = find_run(view, sight_by_id(app, view, caller), typed)
        while root.lineage:
            root = view.of(Runs)[root.lineage.parent_run_id]
        return Tree(**asdict(tree_of(view, root.run_id)), asked=asked.run_id)


def latest(app: App, caller: Caller, at: At = None) -> Trees:
    with app.log.read(at) as view:
        return Trees(latest_runs(view, sight_by_id(app, view, caller), LATEST))


def latest_runs(view: View, seen: Sight, limit: int) -> list[RunNode]:
    places = (NO_BRAIN, *(brain.brain_id for brain in view.of(Brains).all()))
    return [tree_of(view, run.run_id) for run in view.of(Runs).latest((p for p in places if _sees(seen, p)), limit)]


def find_run(view: View, seen: Sight, typed: str) -> Run:
    starting = view.of(Runs).runs.under(ids.id_prefix("run", typed), limit=100)
    found = (run.run_id for run in starting if _sees(seen, run.setting.brain_id or NO_BRAIN))
    return view.of(Runs)[ids.only(found, typed, Code.UNKNOWN_RUN, "remit lineage")]


def tree_of(view: View, run_id: str) -> RunNode:
    runs = view.of(Runs)
    run = runs[run_id]
    handed = runs[run.delegator].hand_offs if run.delegator else ()
    return RunNode(
        run_id=run_id,
        runner=run.runner,
        runner_id=run.runner_id,
        task=clip(_gist(view, run), _TASK_BYTES),
        status=run.status,
        cost_usd=run.cost_usd,
        delegated_cost_usd=run.delegated_cost_usd,
        cap_usd=run.budget.limit,
        kind=run.lineage.kind if run.lineage else None,
        mode=next((each.mode for each in handed if each.child_run_id == run_id), None),
        lineage=run.lineage,
        referrals=run.referrals,
        mission_id=run.setting.mission_id,
        started_at=run.started_at,
        finished_at=run.finished_at,
        children=[tree_of(view, child.run_id) for child in runs.under(run_id)],
    )


def task_of(view: View, run_id: str) -> str:
    return next(event.task for event in view.events(run_id) if isinstance(event, RunStarted))


def result_of(app: App, run_id: str) -> RunResult:
    with app.log.read() as view:
        run = view.of(Runs)[run_id]
        ended = next(event for event in view.events(run_id) if isinstance(event, RunFinished))
    costs = (run.cost_usd, run.delegated_cost_usd)
    return RunResult(run_id, run.runner, run.status, ended.output, ended.remark, run.turns, *costs, run.referrals)


def _gist(view: View, run: Run) -> str:
    """Every mission's prompt begins alike, so its title says more, and so it does for a peer with the same task."""
    task, mission_id = task_of(view, run.run_id), run.setting.mission_id
    if run.lineage is None:
        return view.of(Board)[mission_id].title if mission_id else task
    parent = view.of(Runs)[run.lineage.parent_run_id]
    return _gist(view, parent) if task == task_of(view, parent.run_id) else task


def _sees(seen: Sight, brain_id: str) -> bool:
    return brain_id == (seen.own or NO_BRAIN) or seen.sees(brain_id)
