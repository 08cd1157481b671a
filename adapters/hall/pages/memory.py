"""Claims, and what has crossed between brains."""

from remit.adapters.hall.render import Context, Visit
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.memory.state import MEDULLA
from remit.service.memory.reader import ClaimReader
from remit.service.queries.claims import claims_on
from remit.service.queries.portfolio import portfolio_of

CLAIMS = 30


def claims(visit: Visit) -> Context:
    reader = ClaimReader(visit.app, visit.view, OWNERS_SIGHT)
    return {"recall": claims_on(reader, [*visit.brain_ids, MEDULLA], visit.limit(CLAIMS))}


def portfolio(visit: Visit) -> Context:
    return {
        "portfolio": portfolio_of(visit.view, ClaimReader(visit.app, visit.view, OWNERS_SIGHT)),
        "isolated": [brain.brain_id for brain in visit.every_brain if brain.isolated],
    }
