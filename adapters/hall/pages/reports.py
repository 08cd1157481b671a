"""Reports from the field, and their fates."""

from remit.adapters.hall.render import Context, Visit
from remit.domain.reports.composer import MEANINGS
from remit.domain.reports.state import Fate
from remit.service.queries.reports import blocks_to_choose, reports_of

REPORTS = 30


def reports(visit: Visit) -> Context:
    fate = next((fate for fate in Fate if fate == visit.request.query_params.get("fate")), None)
    return {
        "listing": reports_of(visit.app, visit.view, visit.sight, fate=fate, limit=visit.limit(REPORTS)),
        "fate": fate,
        "fates": list(Fate),
        "meanings": MEANINGS,
        "blocks": blocks_to_choose(visit.view, visit.names),
    }
