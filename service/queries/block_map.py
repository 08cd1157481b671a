"""A brain's blocks with their receipts, as the Hall's map shows them."""

from remit.domain.blocks.state import Block, block_subject
from remit.domain.landing.decide import Freshness, freshness
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.receipts import BlockReceipts, Receipts
from remit.service.ports.log import View


class MappedBlock(Value, frozen=True):
    block: Block
    freshness: Freshness
    proven: BlockReceipts | None
    subject: str | None
    """What the owner would stamp. None where nothing waits to be ratified."""


def mapped_blocks(view: View, brain_id: str) -> list[MappedBlock]:
    mapped = []
    for block in view.of(Blocks).of_brain(brain_id):
        proven = view.of(Receipts).by_block.get(block.block_id)
        subject = block_subject(block.block_id, block.awaiting) if block.awaiting else None
        mapped.append(MappedBlock(block, freshness(block, proven.version if proven else None), proven, subject))
    return mapped
