"""A block, and which block a path belongs to."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum

from msgspec.structs import replace

from remit.domain.blocks.events import BlockDeclined, BlockEvent, BlockInherited, BlockProposed, BlockRatified, Shape
from remit.domain.paths import matches
from remit.domain.stamps import digest
from remit.domain.values import Value


class BlockState(StrEnum):
    PROPOSED = "proposed"
    RATIFIED = "ratified"
    DECLINED = "declined"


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
    proposed_by: tuple[str | None, ...] = ()
    """All who had a hand in what waits, since each proposal builds on the last. None is a person, or Remit."""

    @property
    def ratified(self) -> bool:
        return self.state is BlockState.RATIFIED

    @property
    def latest(self) -> Shape:
        return self.pending or self.shape

    @property
    def awaiting(self) -> Shape | None:
        """What the owner would ratify."""
        return self.shape if self.state is BlockState.PROPOSED else self.pending

    @property
    def version(self) -> BlockVersion:
        return BlockVersion(self.block_id, self.shape.boundary_version, self.shape.contract_version)

    def would_outdate(self, gated_under: Collection[BlockVersion]) -> bool:
        """Whether ratifying the pending change would make a candidate stale that can land now."""
        return self.version in gated_under and replace(self, shape=self.latest).version != self.version


def evolve(block: Block | None, event: BlockEvent) -> Block:
    if isinstance(event, BlockRatified):
        assert block is not None
        return replace(block, state=BlockState.RATIFIED, shape=event.shape, pending=None, proposed_by=())
    if isinstance(event, BlockDeclined):
        assert block is not None
        return replace(
            block, state=block.state if block.ratified else BlockState.DECLINED, pending=None, proposed_by=()
        )
    if isinstance(event, BlockInherited):
        return Block(event.block_id, event.brain_id, event.name, BlockState.RATIFIED, event.shape)
    assert isinstance(event, BlockProposed)
    by = tuple(dict.fromkeys((*(block.proposed_by if block else ()), event.by)))
    if block and block.ratified:
        is_withdrawn = event.shape == block.shape
        return replace(block, pending=None if is_withdrawn else event.shape, proposed_by=() if is_withdrawn else by)
    return Block(event.block_id, event.brain_id, event.name, BlockState.PROPOSED, event.shape, proposed_by=by)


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
    """The blocks that `paths` touch, the main one first. Between equals, the earlier path decides.

    Nearly every change brings a test or a note along, so no number of those outweighs one file of code.
    """
    from remit.domain.ranking.kinds import FileKind, is_prose, kind_of  # A hook that only reads blocks needs none.

    touched: dict[Block, Counter[str]] = defaultdict(Counter)
    for path in paths:
        if block := block_of(blocks, path):
            is_test = kind_of(path) in (FileKind.TEST, FileKind.EXAMPLE)
            touched[block]["prose" if is_prose(path) else "tests" if is_test else "code"] += 1
    return sorted(touched, key=lambda block: [-touched[block][kind] for kind in ("code", "tests", "prose")])


def fences(blocks: Iterable[Block]) -> tuple[str, ...]:
    """The paths of the human-only blocks. A proposal fences nothing: only what the owner ratified binds an agent."""
    return tuple(path for block in blocks if block.ratified and block.shape.human_only for path in block.shape.paths)
