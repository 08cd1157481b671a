"""Applying one file's part of a diff in memory, to see which of its functions the diff changes."""

from collections.abc import Iterator, Sequence

from remit.domain.delegation.diffs import HUNK
from remit.domain.delegation.place_marks import lines_of
from remit.domain.text import uncoloured
from remit.domain.values import Value

MAX_OFFSET = 500
"""How far from its stated line a hunk is looked for."""


class _Hunk(Value, frozen=True):
    start: int
    old: list[str]
    new: list[str]


def patched(lines: Sequence[str], patch: str) -> list[str] | None:
    """A file after a patch. None if the patch has no hunk, or was made against other lines."""
    hunks, result, done = list(_hunks(patch)), [], 0
    for hunk in hunks:
        if (start := _find(lines, hunk, done)) is None:
            return None
        result += [*lines[done:start], *hunk.new]
        done = start + len(hunk.old)
    return [*result, *lines[done:]] if hunks else None


def _find(lines: Sequence[str], hunk: _Hunk, earliest: int) -> int | None:
    """Where a hunk's old lines are: at its stated line or, as `git apply` has it, the nearest to that."""
    starts = (hunk.start + sign * offset for offset in range(MAX_OFFSET) for sign in (1, -1))
    possible = (start for start in starts if earliest <= start <= len(lines) - len(hunk.old))
    return next((start for start in possible if all(lines[at] == old for at, old in enumerate(hunk.old, start))), None)


def _hunks(patch: str) -> Iterator[_Hunk]:
    rest = (line for line in lines_of(uncoloured(patch)) if not line.startswith("\\"))
    for header in filter(None, map(HUNK.match, rest)):
        old_length, new_length = int(header["old"] or 1), int(header["new"] or 1)
        # A hunk that only adds is numbered by the line before it.
        hunk = _Hunk(int(header["start"]) - bool(old_length), [], [])
        while (len(hunk.old) < old_length or len(hunk.new) < new_length) and (line := next(rest, None)) is not None:
            text = line[1:].removeprefix("\ufeff")
            if not line.startswith("+"):
                hunk.old.append(text)
            if not line.startswith("-"):
                hunk.new.append(text)
        yield hunk
