"""Telling work in a squash that is not quite the same, as when a pull request gained a commit on the forge."""

from collections import Counter
from collections.abc import Mapping, Sequence

ChangedLines = Mapping[str, Sequence[str]]
"""By file, the lines that a change adds and removes, each after its sign."""


def includes(squash: ChangedLines, work: ChangedLines) -> bool:
    """Whether a commit makes every change of the work, in its order. Removals alone would fit any rewrite."""
    return bool(_added(work)) and all(_is_among(lines, squash.get(file, ())) for file, lines in work.items())


def resembles(squash: ChangedLines, work: ChangedLines) -> bool:
    """Whether a commit changes each file of the work, and adds most of its lines."""
    wanted = _added(work)
    return work.keys() <= squash.keys() and 2 * (wanted & _added(squash)).total() > wanted.total()


def _added(change: ChangedLines) -> Counter[tuple[str, str]]:
    signed = ((file, line) for file, lines in change.items() for line in lines)
    return Counter((file, line) for file, line in signed if line.startswith("+") and line[1:].strip())


def _is_among(lines: Sequence[str], others: Sequence[str]) -> bool:
    """Added and removed lines are compared apart, since the hunks may be cut otherwise."""
    added, rest = (iter([each for each in others if each.startswith("+") is sign]) for sign in (True, False))
    return all(line in (added if line.startswith("+") else rest) for line in lines)
