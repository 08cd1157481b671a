"""Plans, and one plan with its graph."""

from remit.adapters import plan_phrases
from remit.adapters.hall.plan_graph import draw
from remit.adapters.hall.render import Context, Visit
from remit.domain.landing.batches import MAX_BATCH
from remit.service.queries import plans as queries
from remit.service.queries.landing_selection import selection_of
from remit.service.queries.plan_page import plan_page

PLANS = 20


def plans(visit: Visit) -> Context:
    found, limit = queries.plans_in(visit.view, visit.sight), visit.limit(PLANS)
    shown = queries.summaries(visit.states, found[:limit])
    return {"plans": shown, "left_out": len(found) - len(shown), "words": plan_phrases}


def plan(visit: Visit) -> Context:
    page = plan_page(visit.states, visit.request.path_params["id"])
    return {
        "page": page,
        "plan": page.plan,
        "graph": draw(page.plan),
        "selection": selection_of(page.cards, visit.hall.jobs.busy_with())[:MAX_BATCH],
        "words": plan_phrases,
    }
