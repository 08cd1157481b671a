"""Choosing the functions and methods that a task is likely to change."""

from collections.abc import Sequence

from remit.domain.ranking.survey import MAX_PLACES, Anchor, Place
from remit.domain.ranking.tree import Tree


def places(tree: Tree, anchors: Sequence[Anchor]) -> tuple[Place, ...]:
    """The functions among the anchors' symbols. Each has half the probability of the one before it in its file."""
    found = []
    for anchor in anchors:
        spans = tree.definitions(tree.numbers[anchor.path])
        lines = [symbol.line for symbol in anchor.symbols if symbol.kind in ("function", "method")]
        for rank, line in enumerate(lines, 1):
            around = [span for span in spans if span.line <= line <= span.end_line]
            name, chance = ".".join(span.name for span in around), round((anchor.probability or 0.0) / 2**rank, 3)
            found.append(Place(anchor.path, name, line, around[-1].end_line, chance))
    return tuple(sorted(found, key=lambda place: -place.probability)[:MAX_PLACES])
