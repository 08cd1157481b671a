"""The brains that a caller may see, and the blocks of its own."""

from contextlib import suppress

from msgspec.structs import asdict

from remit.domain.blocks.events import Shape
from remit.domain.blocks.state import Block, BlockState
from remit.domain.brains.events import Settings
from remit.domain.brains.state import Brain
from remit.domain.callers import Caller
from remit.domain.refusals import Refusal
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.brains.binding import bind, follow_origins, sight_by_id
from remit.service.ports.log import At


class BrainSummary(Value, frozen=True):
    brain_id: str
    name: str
    origin: str | None
    root: str | None
    """The primary checkout on this host."""
    checkouts: tuple[str, ...]
    isolated: bool
    settings: Settings

    @classmethod
    def of(cls, brain: Brain, host: str) -> "BrainSummary":
        roots = tuple(clone.root for clone in brain.clones if clone.host == host)
        root = roots[0] if roots else None
        return cls(brain.brain_id, brain.name, brain.origin, root, roots, brain.isolated, brain.settings)


class BrainList(Value, frozen=True):
    brains: list[BrainSummary]
    excluded_count: int


def list_brains(app: App, caller: Caller, at: At = None) -> BrainList:
    with suppress(Refusal):  # A home that cannot be written is listed as it stands.
        follow_origins(app)
    with app.log.read(at) as view:
        brains, seen = view.of(Brains).listed(), sight_by_id(app, view, caller)
    shown = [BrainSummary.of(brain, app.host) for brain in brains if seen.sees(brain.brain_id)]
    return BrainList(shown, len(brains) - len(shown))


class BlockSummary(Value, frozen=True):
    block_id: str
    name: str
    state: BlockState
    paths: tuple[str, ...]
    gate: str | None
    human_only: bool
    boundary_version: int
    contract_version: int
    pending: Shape | None
    proposed_by: list[str]
    """The agents that had a hand in what waits to be ratified."""

    @classmethod
    def of(cls, block: Block) -> "BlockSummary":
        shape, by = asdict(block.shape), list(filter(None, block.proposed_by))
        return cls(block.block_id, block.name, block.state, **shape, pending=block.pending, proposed_by=by)


class BlockList(Value, frozen=True):
    blocks: list[BlockSummary]


def list_blocks(app: App, caller: Caller, at: At = None) -> BlockList:
    brain_id = bind(app, caller).brain.brain_id
    with app.log.read(at) as view:
        return BlockList([BlockSummary.of(block) for block in view.of(Blocks).of_brain(brain_id)])


def why_disarmed(app: App, brain: Brain) -> str | None:
    """Say why a brain's arming no longer holds, if it had one."""
    from remit.service.runners.arming import arming_status  # Listing brains needs no runners.

    with app.log.read() as view:
        return arming_status(app, view, brain).lapsed
