"""Listing, proposing and changing blocks."""

from collections.abc import Iterable, Sequence

from msgspec import UNSET, UnsetType

from remit.domain import ids
from remit.domain.blocks import state as rules
from remit.domain.blocks.events import BlockProposed, Shape
from remit.domain.blocks.proposal import propose
from remit.domain.blocks.state import Block, BlockState
from remit.domain.callers import Caller, admit_name
from remit.domain.paths import matches, with_folders
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import admit_command
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.ports.log import At, View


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

    @classmethod
    def of(cls, block: Block) -> "BlockSummary":
        shape = block.shape
        versions = (shape.boundary_version, shape.contract_version)
        return cls(
            block.block_id, block.name, block.state, shape.paths, shape.gate, shape.human_only, *versions, block.pending
        )


class BlockList(Value, frozen=True):
    blocks: list[BlockSummary]


def list_blocks(app: App, caller: Caller, at: At = None) -> BlockList:
    brain_id = bind(app, caller).brain.brain_id
    with app.log.read(at) as view:
        return BlockList([BlockSummary.of(block) for block in view.of(Blocks).of_brain(brain_id)])


def propose_blocks(app: App, caller: Caller) -> BlockList:
    binding = bind(app, caller)
    files = app.repositories.files(binding.checkout)
    with app.log.transaction() as log:
        log.append(*proposals(app, log, binding.brain.brain_id, files))
    return list_blocks(app, caller)


def proposals(app: App, view: View, brain_id: str, files: Sequence[str]) -> list[BlockProposed]:
    """Blocks for the files that none covers yet. What the owner or an agent has drawn stays as it is."""
    blocks = {block.name: block for block in view.of(Blocks).of_brain(brain_id)}
    drawn = {pattern for block in blocks.values() for pattern in (block.pending or block.shape).paths}
    uncovered = [path for path in files if path not in drawn and not any(matches(p, path) for p in drawn)]
    wanting = {part for path in uncovered for part in with_folders(path)}
    events = []
    for name, paths in propose(files).items():
        if new := [path for path in paths if path in wanting]:
            block = blocks.get(name)
            last = (block.pending or block.shape) if block else Shape(())
            shape = rules.reshape(block, (*last.paths, *new), last.gate, last.human_only)
            block_id = block.block_id if block else app.new_id("sb")
            events.append(BlockProposed(block_id, brain_id, name, shape, None, at=view.now))
    return events


def set_block(
    app: App,
    caller: Caller,
    name: str,
    paths: Sequence[str],
    gate: str | UnsetType | None = UNSET,
    human_only: bool | None = None,
) -> BlockSummary:
    """Anyone may propose. What is not given stays as it was."""
    binding = bind(app, caller)
    brain_id, name = binding.brain.brain_id, admit_name(name)
    patterns = [app.places.repository_path(binding.checkout, caller.cwd, path) for path in paths]
    if gate:
        admit_command(gate)

    with app.log.transaction() as log:
        block = log.of(Blocks).named(brain_id, name)
        if block is None and not patterns:
            raise Refusal(Code.INVALID_INPUT, f"The new block {name} has no paths.", "Give --path for each.")
        last = (block.pending or block.shape) if block else Shape(())
        shape = rules.reshape(
            block,
            patterns or last.paths,
            last.gate if gate is UNSET else gate,
            last.human_only if human_only is None else human_only,
        )
        block_id = block.block_id if block else app.new_id("sb")
        if shape != last:
            log.append(
                BlockProposed(block_id, brain_id, block.name if block else name, shape, caller.agent, at=log.now)
            )
        return BlockSummary.of(log.of(Blocks).blocks[block_id])


def find_block(view: View, brain_id: str, typed: str) -> Block:
    """By its name, or by the start of its id."""
    blocks = view.of(Blocks)
    if block := blocks.named(brain_id, typed):
        return block
    prefix = ids.id_prefix("sb", typed)
    found = (block.block_id for block in blocks.of_brain(brain_id) if block.block_id.startswith(prefix))
    return blocks.blocks[ids.only(found, typed, Code.UNKNOWN_BLOCK, "remit block list")]


def main_block(view: View, brain_id: str, paths: Iterable[str]) -> Block | None:
    return next(iter(rules.blocks_of(view.of(Blocks).of_brain(brain_id), paths)), None)


def fences(view: View, brain_id: str) -> tuple[str, ...]:
    return rules.fences(view.of(Blocks).of_brain(brain_id))
