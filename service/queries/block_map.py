"""A brain's blocks with their receipts, as the Hall's map shows them."""

from remit.domain.blocks.state import Block, block_subject
from remit.domain.blocks.weakening import weakenings
from remit.domain.landing.decide import Freshness, freshness
from remit.domain.missions.state import Mission
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.board import Board, BoardGroup
from remit.projections.receipts import BlockReceipts, Receipts
from remit.service.ports.log import View


class MappedBlock(Value, frozen=True):
    block: Block
    freshness: Freshness
    proven: BlockReceipts | None
    subject: str | None
    """What the owner would stamp. None where nothing waits to be ratified."""
    weakens: list[str]
    makes_stale: list[Mission]
    """The waiting candidates that would have to be gated again."""


def mapped_blocks(view: View, brain_id: str) -> list[MappedBlock]:
    blocks = view.of(Blocks).of_brain(brain_id)
    is_changing = any(block.pending for block in blocks)
    waiting = view.of(Board).in_group([brain_id], BoardGroup.WAITING) if is_changing else []

    def mapped(block: Block) -> MappedBlock:
        proven = view.of(Receipts).by_block.get(block.block_id)
        subject = block_subject(block.block_id, block.awaiting) if block.awaiting else None
        stale = [each for each in waiting if each.candidate and block.would_outdate(each.candidate.block_versions)]
        fresh = freshness(block, proven.version if proven else None)
        return MappedBlock(block, fresh, proven, subject, list(weakenings(block, blocks)), stale)

    return list(map(mapped, blocks))
