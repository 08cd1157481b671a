"""Each brain's blocks."""

from remit.domain.blocks.events import BlockDeclined, BlockEvent, BlockInherited, BlockProposed, BlockRatified
from remit.domain.blocks.state import Block, BlockState, evolve
from remit.projections.projection import Projection
from remit.projections.rows import Table, key


class Blocks(Projection):
    version = 3
    folds = (BlockProposed, BlockRatified, BlockDeclined, BlockInherited)
    blocks = Table(Block, order=lambda block: key(block.brain_id, block.name))

    def apply(self, event: BlockEvent, position: int) -> None:
        self.blocks.put(event.block_id, evolve(self.blocks.get(event.block_id), event))

    def get(self, block_id: str | None) -> Block | None:
        return self.blocks.get(block_id) if block_id else None

    def of_brain(self, brain_id: str) -> list[Block]:
        return [block for block in self.blocks.under(key(brain_id)) if block.state is not BlockState.DECLINED]

    def named(self, brain_id: str, name: str) -> Block | None:
        wanted = name.strip().casefold()
        return next((b for b in self.of_brain(brain_id) if wanted in (b.name.casefold(), b.block_id)), None)
