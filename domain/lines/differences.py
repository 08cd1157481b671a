"""Which lines differ between two versions of a text, and which file a new one came from."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from remit.domain.lines.digests import is_wordy

MAX_ISLAND = 3
"""So many common lines can come out the same by chance, where a block is written anew."""
MAX_COMPARISONS = 250_000
"""A stretch with no unique line in common is compared line by line up to this size. Past it, only its ends are."""


class Changed(NamedTuple):
    """`old[old_start:old_end]` became `new[start:end]`."""

    old_start: int
    old_end: int
    start: int
    end: int


def changed_stretches(old: Sequence[str], new: Sequence[str]) -> list[Changed]:
    """Compare by the lines that are unique on both sides, as git's patience diff does, so a brace anchors nothing."""
    found, left = [], [Changed(0, len(old), 0, len(new))]
    while left:
        each = _trimmed(old, new, left.pop())
        if kept := _unique_pairs(old, new, each) or _longest_match(old, new, each):
            ends = [(each.old_start - 1, each.start - 1), *kept, (each.old_end, each.end)]
            gaps = (Changed(a + 1, b, c + 1, d) for (a, c), (b, d) in pairwise(ends))
            left += (gap for gap in gaps if gap.old_start < gap.old_end or gap.start < gap.end)
        elif each.old_start < each.old_end or each.start < each.end:
            found.append(each)
    found.sort()
    for index, each in enumerate(found):
        found[index] = _slid(old, new, each, found[index - 1] if index else Changed(0, 0, 0, 0))
    return found


def source_of(lines: Iterable[str], removed_files: Mapping[str, Iterable[str]]) -> str | None:
    """The removed file that was renamed to these lines: the likest, if they have half of their lines in common."""
    own = _wordy(lines)
    likeness = {
        path: len(own & theirs) / max(len(own), len(theirs), 1)
        for path, theirs in ((path, _wordy(each)) for path, each in removed_files.items())
    }
    best = max(likeness, key=likeness.__getitem__, default=None)
    return best if best is not None and likeness[best] >= 0.5 else None


def _wordy(lines: Iterable[str]) -> set[str]:
    return {line.strip() for line in lines if is_wordy(line)}


def _trimmed(old: Sequence[str], new: Sequence[str], stretch: Changed) -> Changed:
    old_start, old_end, start, end = stretch
    while old_start < old_end and start < end and old[old_start] == new[start]:
        old_start, start = old_start + 1, start + 1
    while old_start < old_end and start < end and old[old_end - 1] == new[end - 1]:
        old_end, end = old_end - 1, end - 1
    return Changed(old_start, old_end, start, end)


def _unique_pairs(old: Sequence[str], new: Sequence[str], stretch: Changed) -> list[tuple[int, int]]:
    """The most lines that stand once on each side, and in the same order."""
    if stretch.old_start == stretch.old_end or stretch.start == stretch.end:
        return []
    olds, news = Counter(old[stretch.old_start : stretch.old_end]), Counter(new[stretch.start : stretch.end])
    was_at = {old[index]: index for index in range(stretch.old_start, stretch.old_end)}
    tails: list[int] = []
    last_of_length: list[tuple[int, int]] = []
    previous: dict[tuple[int, int], tuple[int, int] | None] = {}
    for index in range(stretch.start, stretch.end):
        if olds[line := new[index]] == news[line] == 1 and is_wordy(line):
            pair = (was_at[line], index)
            length = bisect_left(tails, pair[0])
            tails[length : length + 1], last_of_length[length : length + 1] = [pair[0]], [pair]
            previous[pair] = last_of_length[length - 1] if length else None
    pairs = last_of_length[-1:]
    while pairs and (before := previous[pairs[-1]]):
        pairs.append(before)
    return pairs[::-1]


def _longest_match(old: Sequence[str], new: Sequence[str], stretch: Changed) -> list[tuple[int, int]]:
    olds, news = old[stretch.old_start : stretch.old_end], new[stretch.start : stretch.end]
    if not 0 < len(olds) * len(news) <= MAX_COMPARISONS:
        return []
    from difflib import SequenceMatcher  # Most edits never get here.

    was_at, at, length = SequenceMatcher(None, olds, news, autojunk=False).find_longest_match()
    return [(stretch.old_start + was_at + step, stretch.start + at + step) for step in range(length)]


def _slid(old: Sequence[str], new: Sequence[str], stretch: Changed, above: Changed) -> Changed:
    """Move a block that was only added or only removed up to where it ends in a blank line, if it could stand there.

    A function that is put before another then has its own `/**` or decorator, and not its neighbour's.
    """
    if stretch.old_start == stretch.old_end:
        lines, start, end = new, stretch.start, stretch.end
    elif stretch.start == stretch.end:
        lines, start, end = old, stretch.old_start, stretch.old_end
    else:
        return stretch
    for up in range(stretch.start - above.end + 1):
        if up and lines[start - up] != lines[end - up]:
            break
        if not lines[end - up - 1].strip():
            return Changed(*(each - up for each in stretch))
    return stretch
