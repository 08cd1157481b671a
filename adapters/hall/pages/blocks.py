"""Each brain's map, and what may run there by itself."""

from remit.adapters.hall.render import Context, Visit
from remit.domain.authority import arming_subject
from remit.domain.brains.state import Brain
from remit.service.queries.block_map import mapped_blocks
from remit.service.queries.runners import arming_of


def block_map(visit: Visit) -> Context:
    return {"maps": [_map(visit, brain) for brain in visit.brains], "arming_subject": arming_subject}


def _map(visit: Visit, brain: Brain) -> Context:
    arming = visit.sections.read("arming", lambda: arming_of(visit.app, visit.view, brain))
    return {"brain": brain, "tiles": mapped_blocks(visit.view, brain.brain_id), "arming": arming}
