"""Proposing, changing and ratifying blocks."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from remit.domain.blocks import proposal
from remit.domain.blocks.events import BlockDeclined, BlockEvent, BlockInherited, BlockProposed, BlockRatified, Shape
from remit.domain.blocks.state import Block, block_subject, fences
from remit.domain.instants import Instant
from remit.domain.paths import is_glob, matches, with_folders
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp
from remit.domain.values import Value


class BlockChange(Value, frozen=True):
    """What to propose for the block of this name. What is not given stays as it was."""

    name: str
    paths: Sequence[str] = ()
    gate: str | UnsetType | None = UNSET
    human_only: bool | None = None


def propose(
    blocks: Iterable[Block], brain_id: str, files: Sequence[str], new_id: Callable[[str], str], at: Instant
) -> list[BlockProposed]:
    """Propose blocks for the files that none covers yet. What the owner or an agent has drawn stays as it is."""
    named = {block.name: block for block in blocks}
    drawn = {pattern for block in named.values() for pattern in block.latest.paths}
    uncovered = [path for path in files if path not in drawn and not any(matches(p, path) for p in drawn)]
    wanting = {part for path in uncovered for part in with_folders(path)}

    def covers_any(glob: str) -> bool:
        return any(matches(glob, path) for path in uncovered)

    events = []
    for name, paths in proposal.propose(files).items():
        if new := [path for path in paths if path in wanting or (is_glob(path) and covers_any(path))]:
            block = named.get(name)
            wider = BlockChange(name, [*block.latest.paths, *new] if block else new)
            events += change(block, brain_id, wider, None, new_id, at)
    return events


def change(
    block: Block | None, brain_id: str, asked: BlockChange, by: str | None, new_id: Callable[[str], str], at: Instant
) -> list[BlockProposed]:
    """Propose a new block, or a change to one. Anyone may, since nothing binds until the owner ratifies it."""
    if block is None and not asked.paths:
        raise Refusal(Code.INVALID_INPUT, f"The new block {asked.name} has no paths.", "Give --path for each.")
    last = block.latest if block else Shape(())
    wanted = Shape(
        tuple(sorted(set(asked.paths or last.paths))),
        last.gate if asked.gate is UNSET else asked.gate,
        last.human_only if asked.human_only is None else asked.human_only,
    )
    if block is None:
        return [BlockProposed(new_id("sb"), brain_id, asked.name, wanted, by, at=at)]
    shape = _with_versions(block, wanted)
    return [] if shape == last else [BlockProposed(block.block_id, brain_id, block.name, shape, by, at=at)]


def ratify(block: Block | None, subject: str, stamp: Stamp, at: Instant) -> list[BlockRatified]:
    """Ratify the shape that waits, if it is the one that the page showed as `subject`."""
    if block and block.ratified and subject == block_subject(block.block_id, block.shape):
        return []
    block, shape = _as_shown(block, subject)
    return [BlockRatified(block.block_id, block.brain_id, shape, stamp, at=at)]


def decline(block: Block | None, subject: str, stamp: Stamp, at: Instant) -> list[BlockDeclined]:
    """Decline the shape that waits, if it is the one that the page showed as `subject`."""
    block, shape = _as_shown(block, subject)
    return [BlockDeclined(block.block_id, block.brain_id, shape, stamp, at=at)]


def inherit(
    blocks: Iterable[Block], own: Sequence[Block], brain_id: str, new_id: Callable[[str], str], at: Instant
) -> list[BlockEvent]:
    """Give a brain the human-only blocks of one that its clone has left: ratified if they were, and else proposed.

    No other block follows, since ratifying one lets the sweep charter in it.
    """
    named, fenced = {block.name: block for block in own}, set(fences(own))
    events: list[BlockEvent] = []
    for block in blocks:
        namesake = named.get(block.name)
        if block.ratified and block.shape.human_only and not fenced.issuperset(block.shape.paths):
            block_id, name = new_id("sb"), block.name
            if namesake and namesake.ratified:
                name = f"{name}-{block_id[-4:]}"
            elif namesake:
                block_id = namesake.block_id
            events.append(BlockInherited(block_id, brain_id, name, block.shape, block.block_id, at=at))
        elif block.latest.human_only and namesake is None and not fenced.issuperset(block.latest.paths):
            events.append(BlockProposed(new_id("sb"), brain_id, block.name, block.latest, None, at=at))
    return events


def _as_shown(block: Block | None, subject: str) -> tuple[Block, Shape]:
    if block is None:
        raise Refusal(Code.UNKNOWN_BLOCK, "There is no such block.", "Reload the page.")
    if block.awaiting is None or subject != block_subject(block.block_id, block.awaiting):
        message = f"The block {block.name} was changed after the page showed it."
        raise Refusal(Code.STALE_SCOPE, message, "Read the map again, then decide.", block_id=block.block_id)
    return block, block.awaiting


def _with_versions(block: Block, wanted: Shape) -> Shape:
    """Number a block's next shape: the boundary version rises with its paths, the contract version with its gate."""
    if wanted == replace(block.shape, boundary_version=1, contract_version=1):
        return block.shape
    return replace(
        wanted,
        boundary_version=block.latest.boundary_version + (wanted.paths != block.latest.paths),
        contract_version=block.latest.contract_version + (wanted.gate != block.latest.gate),
    )
