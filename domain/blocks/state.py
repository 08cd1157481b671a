"""A block, and which block a path belongs to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum

from msgspec.structs import replace

from remit.domain.blocks.events import BlockEvent, BlockInherited, BlockProposed, BlockRatified, Shape
from remit.domain.paths import matches
from remit.domain.stamps import digest
from remit.domain.values import Value

# Nearly every change brings a test or a note along, so those say little about where it belongs.
_SUPPORTING_FOLDERS = frozenset({"test", "tests", "spec", "__tests__", "doc", "docs", "examples"})
_SUPPORTING_WEIGHT = 0.01


class BlockState(StrEnum):
    PROPOSED = "proposed"
    RATIFIED = "ratified"


class BlockVersion(Value, frozen=True):
    block_id: str
    boundary_version: int
    contract_version: int


class Block(Value, frozen=True):
    block_id: str
    brain_id: str
    name: str
    state: BlockState
    shape: Shape
    """The shape that holds now."""
    pending: Shape | None = None
    """A change to a ratified block, which waits for the owner."""

    @property
    def ratified(self) -> bool:
        return self.state is BlockState.RATIFIED

    @property
    def latest(self) -> Shape:
        return self.pending or self.shape

    @property
    def awaiting(self) -> Shape | None:
        """What the owner would ratify."""
        return self.pending if self.ratified else self.shape

    @property
    def version(self) -> BlockVersion:
        return BlockVersion(self.block_id, self.shape.boundary_version, self.shape.contract_version)


def evolve(block: Block | None, event: BlockEvent) -> Block:
    if isinstance(event, BlockRatified):
        assert block is not None
        return replace(block, state=BlockState.RATIFIED, shape=event.shape, pending=None)
    if isinstance(event, BlockInherited):
        return Block(event.block_id, event.brain_id, event.name, BlockState.RATIFIED, event.shape)
    assert isinstance(event, BlockProposed)
    if block and block.ratified:
        return replace(block, pending=None if event.shape == block.shape else event.shape)
    return Block(event.block_id, event.brain_id, event.name, BlockState.PROPOSED, event.shape)


def block_subject(block_id: str, shape: Shape) -> str:
    """What the owner stamps to ratify this shape."""
    return f"{block_id}:{digest(shape)}"


def block_of(blocks: Iterable[Block], path: str) -> Block | None:
    """The block that names the path most closely. Between equals, a ratified one wins, and then the narrower."""
    claims = (
        ((len(pattern), block.ratified, -len(block.shape.paths)), block)
        for block in blocks
        for pattern in block.shape.paths
        if matches(pattern, path)
    )
    return max(claims, key=lambda claim: claim[0], default=(None, None))[1]


def blocks_of(blocks: Sequence[Block], paths: Iterable[str]) -> list[Block]:
    """The blocks that `paths` touch, the main one first. Between equals, the earlier path decides."""
    weights: dict[Block, float] = defaultdict(float)
    for path in paths:
        if block := block_of(blocks, path):
            supporting = not _SUPPORTING_FOLDERS.isdisjoint(path.split("/")[:-1]) or path.endswith((".md", ".rst"))
            weights[block] += _SUPPORTING_WEIGHT if supporting else 1
    return sorted(weights, key=lambda block: -weights[block])


def fences(blocks: Iterable[Block]) -> tuple[str, ...]:
    """The paths of the human-only blocks. A proposal fences nothing: only what the owner ratified binds an agent."""
    return tuple(path for block in blocks if block.ratified and block.shape.human_only for path in block.shape.paths)
