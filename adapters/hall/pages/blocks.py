"""Each brain's map, and what may run there by itself."""

from remit.adapters.hall.visits import Context, Visit
from remit.domain.authority import arming_subject
from remit.domain.blocks.state import Block, block_subject
from remit.domain.brains.state import Brain
from remit.domain.landing.decide import Freshness, freshness
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.receipts import Proven, Receipts
from remit.service.queries.runners import ArmingState, arming_of


class Tile(Value, frozen=True):
    block: Block
    freshness: Freshness
    proven: Proven | None
    subject: str | None
    """None where nothing waits to be ratified."""


class Map(Value, frozen=True):
    brain: Brain
    tiles: list[Tile]
    arming: ArmingState | None


def block_map(visit: Visit) -> Context:
    return {"maps": [_map(visit, brain) for brain in visit.brains], "arming_subject": arming_subject}


def _map(visit: Visit, brain: Brain) -> Map:
    tiles = []
    for block in visit.view.of(Blocks).of_brain(brain.brain_id):
        proven = visit.view.of(Receipts).by_block.get(block.block_id)
        subject = block_subject(block.block_id, block.awaiting) if block.awaiting else None
        tiles.append(Tile(block, freshness(block, proven.version if proven else None), proven, subject))
    return Map(brain, tiles, visit.sections.read("arming", lambda: arming_of(visit.app, visit.view, brain)))
