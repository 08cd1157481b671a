"""Runners, and the lineage of their runs."""

from msgspec.structs import asdict

from remit.adapters.hall.render import Context, Visit
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.service.queries.attempts import open_attempts
from remit.service.queries.runner_work import spend
from remit.service.queries.runners import summaries
from remit.service.queries.runs import LATEST, detail, latest_runs


def runs(visit: Visit) -> Context:
    limit = visit.limit(LATEST)
    trees = latest_runs(visit.view, visit.sight, limit + 1)
    return {
        "runners": visit.sections.read("the runners", lambda: summaries(visit.app, visit.view, visit.sight)),
        "spend": spend(visit.view, OWNERS_SIGHT),
        "open_attempts": open_attempts(visit.app, visit.view, [brain.brain_id for brain in visit.brains]),
        "trees": trees[:limit],
        "more": len(trees) > limit,
    }


def run(visit: Visit) -> Context:
    return asdict(detail(visit.view, OWNERS_SIGHT, visit.request.path_params["id"]))
