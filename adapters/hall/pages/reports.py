"""Reports from the field, and their fates."""

from remit.adapters.hall.visits import Context, Visit
from remit.domain.reports.explaining import MEANINGS
from remit.domain.reports.state import Fate
from remit.projections.blocks import Blocks
from remit.service.queries.reports import reports_of

REPORTS = 30


def reports(visit: Visit) -> Context:
    fate = next((fate for fate in Fate if fate == visit.request.query_params.get("fate")), None)
    return {
        "listing": reports_of(visit.app, visit.view, visit.sight, fate=fate, limit=visit.limit(REPORTS)),
        "fate": fate,
        "fates": list(Fate),
        "meanings": MEANINGS,
        "blocks": {brain_id: visit.view.of(Blocks).of_brain(brain_id) for brain_id in visit.names},
    }
