"""The owner's word on a brain's map."""

from collections.abc import Iterable

from remit.domain.authority import block_subject
from remit.domain.blocks.events import BlockRatified
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp
from remit.projections.blocks import Blocks
from remit.service.app import App


def ratify(app: App, subjects: Iterable[str], stamp: Stamp) -> list[str]:
    """All of the blocks as the page showed them, or none. It gives their names."""
    names = []
    with app.log.transaction() as log:
        for subject in subjects:
            block = log.of(Blocks).get(subject.partition(":")[0])
            if block is None:
                raise Refusal(Code.UNKNOWN_BLOCK, "There is no such block.", "Reload the page.")
            if block.awaiting and subject == block_subject(block.block_id, block.awaiting):
                log.append(BlockRatified(block.block_id, block.brain_id, block.awaiting, stamp, at=log.now))
            elif not (block.ratified and subject == block_subject(block.block_id, block.shape)):
                message = f"The block {block.name} was changed after the page showed it."
                raise Refusal(Code.STALE_SCOPE, message, "Read the map again, then decide.", block_id=block.block_id)
            names.append(block.name)
    return names
