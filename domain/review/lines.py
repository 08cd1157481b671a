"""The lines of a diff, numbered as the agent that made it sees them."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from remit.domain.feedback.events import Side
from remit.domain.landing.review import FileDiff

_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")


class LineKind(StrEnum):
    HUNK = "hunk"
    NOTE = "note"
    """git's remark that a file ends with no line break."""
    SAME = "same"
    ADD = "add"
    DEL = "del"


_KINDS = {"@": LineKind.HUNK, "+": LineKind.ADD, "-": LineKind.DEL, "\\": LineKind.NOTE}


class DiffLine(NamedTuple):
    kind: LineKind
    old: int | None
    new: int | None
    text: str
    """As git prints it, with its sign."""

    def number(self, side: Side) -> int | None:
        return self.old if side is Side.OLD else self.new

    @property
    def is_change(self) -> bool:
        return self.kind in (LineKind.ADD, LineKind.DEL)


class Edit(NamedTuple):
    """One run of changed lines in a diff."""

    start: int
    stop: int
    """Its place among the diff's lines."""
    old: range
    """The old lines that it replaces. For a pure addition, the empty range before the line that follows."""
    new: range


def lines_of(patch: str | None) -> list[DiffLine]:
    """Split a file's hunks into lines, numbered on both sides."""
    lines, old, new = [], 0, 0
    for line in patch.removesuffix("\n").split("\n") if patch else ():
        if heading := _HUNK.match(line):
            old, new = int(heading[1]), int(heading[2])
        kind = _KINDS.get(line[:1], LineKind.SAME)
        is_old, is_new = kind in (LineKind.SAME, LineKind.DEL), kind in (LineKind.SAME, LineKind.ADD)
        lines.append(DiffLine(kind, old if is_old else None, new if is_new else None, line.removesuffix("\r")))
        old, new = old + is_old, new + is_new
    return lines


def edits_in(lines: Sequence[DiffLine]) -> list[Edit]:
    edits, index, old, new = [], 0, 1, 1
    for is_change, group in groupby(lines, lambda line: line.kind not in (LineKind.SAME, LineKind.HUNK)):
        run = list(group)
        olds, news = ([number for line in run if (number := line.number(side))] for side in Side)
        if is_change:
            edits.append(Edit(index, index + len(run), range(old, old + len(olds)), range(new, new + len(news))))
        index, old, new = index + len(run), olds[-1] + 1 if olds else old, news[-1] + 1 if news else new
    return edits


def changes_in(lines: Sequence[DiffLine]) -> list[str]:
    return [line.text for line in lines if line.is_change]


def own_version(shown: FileDiff, own: Sequence[FileDiff]) -> FileDiff | None:
    """Find a merged file in the candidate's own diff. The target may have renamed it, which changes no line."""
    if same := next((each for each in own if each.path == shown.path), None):
        return same
    alike = (each for each in own if each.patch and (each.added, each.removed) == (shown.added, shown.removed))
    return next((each for each in alike if changes_in(lines_of(each.patch)) == changes_in(lines_of(shown.patch))), None)


def renumbered(shown: FileDiff, own: FileDiff) -> list[DiffLine]:
    """Give the lines of a merge the numbers that they have on the branch, which is where a comment is acted on.

    A line that only the target has gets none.
    """
    lines = lines_of(shown.patch)
    if shown.patch == own.patch:
        return lines
    theirs = [line for line in lines_of(own.patch) if line.kind is not LineKind.HUNK]
    numbered = [
        DiffLine(line.kind, None, None, _HUNK.sub("@@", line.text, 1) if line.kind is LineKind.HUNK else line.text)
        for line in lines
    ]
    for here, there in _pairs(lines, theirs):
        numbered[here] = theirs[there]
    return numbered


def _pairs(ours: Sequence[DiffLine], theirs: Sequence[DiffLine]) -> Iterator[tuple[int, int]]:
    """Pair the places of the lines that both have. Most often that is all of them, which needs no search."""
    places = [index for index, line in enumerate(ours) if line.kind is not LineKind.HUNK]
    one, other = [ours[index].text for index in places], [line.text for line in theirs]
    blocks = [(0, 0, len(one))] if one == other else SequenceMatcher(None, one, other).get_matching_blocks()
    return ((places[here + step], there + step) for here, there, size in blocks for step in range(size))
