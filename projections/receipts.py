"""What the owner has stamped, and the landings that are under way."""

from remit.domain.blocks.state import BlockVersion
from remit.domain.instants import Instant
from remit.domain.landing.events import LandingEvent, LandingStamped, LandingVoided, ReceiptImported
from remit.domain.landing.state import Landing, evolve
from remit.domain.values import Value
from remit.projections.projection import Projection
from remit.projections.rows import Table


class BlockReceipts(Value, frozen=True):
    """A block's receipts."""

    version: BlockVersion
    """As the last of them found it."""
    mission_id: str
    at: Instant
    count: int


class UnfinishedLanding(Value, frozen=True):
    """A stamp with no receipt yet, and its position in the log."""

    stamped: LandingStamped
    position: int


class Receipts(Projection):
    version = 4
    folds = (LandingStamped, LandingVoided, ReceiptImported)
    by_mission = Table(ReceiptImported)
    by_block = Table(BlockReceipts)
    commands = Table(str)
    unfinished = Table(UnfinishedLanding)

    def apply(self, event: LandingEvent, position: int) -> None:
        before = self.landing(event.mission_id)
        after = evolve(before, event)
        if after.unfinished:
            self.unfinished.put(event.mission_id, UnfinishedLanding(after.unfinished, position))
        elif before.unfinished:
            self.unfinished.delete(event.mission_id)
        if isinstance(event, ReceiptImported):
            receipt = event.receipt
            self.by_mission.put(event.mission_id, event)
            if not receipt.ungated:
                self.commands.put(event.brain_id, receipt.command)
            for version in receipt.block_versions:
                last = self.by_block.get(version.block_id)
                count = last.count + 1 if last else 1
                self.by_block.put(version.block_id, BlockReceipts(version, event.mission_id, event.at, count))
            if receipt.block_versions:
                self.commands.put(receipt.block_versions[0].block_id, receipt.command)

    def landing(self, mission_id: str) -> Landing:
        unfinished = self.unfinished.get(mission_id)
        return Landing(unfinished.stamped if unfinished else None, self.by_mission.get(mission_id))

    def last_command(self, brain_id: str, block_id: str | None) -> str | None:
        """The gate at the block's last stamp or, if it has had none, at the brain's."""
        return (self.commands.get(block_id) if block_id else None) or self.commands.get(brain_id)
