"""Which proposals would guard some file less. "Ratify all" leaves those out, so each needs a press of its own."""

from collections.abc import Iterable, Iterator

from remit.domain.blocks.events import Shape
from remit.domain.blocks.state import Block
from remit.domain.paths import covering, is_glob, matches


def weakenings(block: Block, others: Iterable[Block]) -> Iterator[str]:
    """Say how ratifying what waits could weaken a gate or a fence.

    Nobody can tell which of two commands proves more, so any other gate for a file counts. The one exception is a
    block's first gate, if no agent had a hand in it.
    """
    if (will := block.awaiting) is None:
        return
    was = block.shape if block.ratified else Shape(())
    dropped = [path for path in was.paths if not covering(will.paths, path)]
    added = [path for path in will.paths if path not in was.paths]
    if was.human_only and (dropped or not will.human_only):
        yield "It lifts a fence."
    if was.gate and will.gate != was.gate:
        yield "It replaces the block's gate." if will.gate else "It removes the block's gate."
    elif was.gate and dropped:
        yield "It takes files from under the block's gate."
    elif was.gate and any(not covering(was.paths, path) for path in added):
        yield "It puts more files under the block's gate, in place of their own."
    elif will.gate and not was.gate and any(block.proposed_by):
        yield "It puts a gate of an agent's choosing in place of the brain's."
    for other in others:
        guards = other.shape.gate not in (None, will.gate) or other.shape.human_only > will.human_only
        if other is not block and other.ratified and guards and _may_take(added, other.shape.paths):
            yield f"It takes files from {other.name}, which is {'human-only' if other.shape.human_only else 'gated'}."


def _may_take(new: Iterable[str], held: Iterable[str]) -> bool:
    """Whether a new pattern could name one of a block's files as closely. A glob could name any."""
    pairs = ((pattern, own) for pattern in new for own in held if len(pattern) >= len(own))
    return any(matches(own, pattern) or is_glob(pattern) or is_glob(own) for pattern, own in pairs)
