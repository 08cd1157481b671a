"""Runners, and the lineage of their runs."""

from remit.adapters.hall.visits import Context, Visit
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.runs.events import RunFinished, RunStarted
from remit.service.queries.runner_work import spend
from remit.service.queries.runners import listed
from remit.service.queries.runs import find_run, latest_runs, tree_of

RUNS = 20


def runs(visit: Visit) -> Context:
    limit = visit.limit(RUNS)
    trees = latest_runs(visit.view, visit.sight, limit + 1)
    return {
        "runners": visit.sections.read("the runners", lambda: listed(visit.app, visit.view, visit.sight)),
        "spend": spend(visit.view, OWNERS_SIGHT),
        "trees": trees[:limit],
        "more": len(trees) > limit,
    }


def run(visit: Visit) -> Context:
    root = found = find_run(visit.view, OWNERS_SIGHT, visit.request.path_params["id"])
    while root.lineage:
        root = find_run(visit.view, OWNERS_SIGHT, root.lineage.parent_run_id)
    events = visit.view.events(found.run_id)
    return {
        "run": found,
        "tree": tree_of(visit.view, root.run_id),
        "task": next(event.task for event in events if isinstance(event, RunStarted)),
        "finished": next((event for event in events if isinstance(event, RunFinished)), None),
    }
