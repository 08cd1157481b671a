"""What only the owner does to a brain: ratifying its blocks, and lifting its isolation."""

from collections.abc import Sequence

from remit.domain.blocks import decide as block_rules
from remit.domain.brains import decide as brain_rules
from remit.domain.stamps import Stamp
from remit.projections.blocks import Blocks
from remit.projections.brains import Brains
from remit.service.app import App


def ratify(app: App, subjects: Sequence[str], stamp: Stamp) -> list[str]:
    """Ratify all of the blocks as the page showed them, or none, and return their names."""
    block_ids = [subject.partition(":")[0] for subject in subjects]
    with app.log.transaction() as log:
        for block_id, subject in zip(block_ids, subjects, strict=True):
            log.append(*block_rules.ratify(log.of(Blocks).get(block_id), subject, stamp, log.now))
        return [log.of(Blocks).blocks[block_id].name for block_id in block_ids]


def lift_isolation(app: App, brain_id: str, stamp: Stamp) -> None:
    with app.log.transaction() as log:
        log.append(*brain_rules.lift_isolation(log.of(Brains).named(brain_id), stamp, log.now))
