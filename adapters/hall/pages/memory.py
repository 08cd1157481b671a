"""Claims, and what has crossed between brains."""

from remit.adapters.hall.render import Context, Visit
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.service.memory.reader import ClaimReader
from remit.service.queries.claims import claim_rows
from remit.service.queries.portfolio import portfolio_of

CLAIMS = 30


def claims(visit: Visit) -> Context:
    reader, query = ClaimReader(visit.app, visit.view, OWNERS_SIGHT), visit.request.query_params.get("q", "").strip()
    rows, more = claim_rows(reader, visit.brain_ids, query, visit.limit(CLAIMS))
    return {"rows": rows, "more": more, "query": query}


def portfolio(visit: Visit) -> Context:
    return {
        "portfolio": portfolio_of(visit.view, ClaimReader(visit.app, visit.view, OWNERS_SIGHT)),
        "isolated": [brain.brain_id for brain in visit.every_brain if brain.isolated],
    }
