"""Telling work in a squash that is not quite the same, as when a pull request gained a commit on the forge."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

ChangedLines = Mapping[str, Sequence[str]]
"""By file, the lines that a change adds and removes, each after its sign."""
_BY_A_FORGE = re.compile(r"(.*) \(#\d+\)")


def includes(squash: ChangedLines, work: ChangedLines) -> bool:
    """Whether a commit makes every change of the work, in its order. Removals alone would fit any rewrite."""
    return bool(_added(work)) and all(_is_among(lines, squash.get(file, ())) for file, lines in work.items())


def resembles(squash: ChangedLines, message: str, work: ChangedLines, subject: str) -> bool:
    """Whether a commit changes each file of the work, and adds most of its lines or names its last `subject`."""
    wanted = _added(work)
    has_most = 2 * (wanted & _added(squash)).total() > wanted.total()
    return work.keys() <= squash.keys() and (has_most or _names(message, subject))


def _names(message: str, subject: str) -> bool:
    """A forge ends a squash's subject with the request's number, and lists the commits if there were several."""
    first, *body = message.split("\n")
    by_a_forge = _BY_A_FORGE.fullmatch(first)
    return by_a_forge is not None and (by_a_forge[1] == subject or f"* {subject}" in body)


def _added(change: ChangedLines) -> Counter[tuple[str, str]]:
    signed = ((file, line) for file, lines in change.items() for line in lines)
    return Counter((file, line) for file, line in signed if line.startswith("+") and line[1:].strip())


def _is_among(lines: Sequence[str], others: Sequence[str]) -> bool:
    """Added and removed lines are compared apart, since the hunks may be cut otherwise."""
    added, rest = (iter([each for each in others if each.startswith("+") is sign]) for sign in (True, False))
    return all(line in (added if line.startswith("+") else rest) for line in lines)
