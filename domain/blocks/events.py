"""What happens to a block."""

from remit.domain.events import Event
from remit.domain.stamps import Stamp
from remit.domain.values import Value


class Shape(Value, frozen=True):
    """What a block covers and promises."""

    paths: tuple[str, ...]
    gate: str | None = None
    human_only: bool = False
    boundary_version: int = 1
    contract_version: int = 1


class BlockEvent(Event, frozen=True):
    block_id: str
    brain_id: str

    @property
    def stream(self) -> str:
        return self.block_id


class BlockProposed(BlockEvent, frozen=True):
    """A new block, or a change to one. Proposing the ratified shape again withdraws a change."""

    topic = "block.proposed"
    name: str
    shape: Shape
    by: str | None


class BlockRatified(BlockEvent, frozen=True):
    """The owner ratified a block in this shape."""

    topic = "block.ratified"
    shape: Shape
    stamp: Stamp


class BlockDeclined(BlockEvent, frozen=True):
    """The owner declined this shape. A ratified block stays as it was, and one that was only proposed is gone."""

    topic = "block.declined"
    shape: Shape
    stamp: Stamp


class BlockInherited(BlockEvent, frozen=True):
    """A human-only block followed a clone into another brain. It only fences, so it needs no second stamp."""

    topic = "block.inherited"
    name: str
    shape: Shape
    source_id: str
    """The block that the owner ratified."""
