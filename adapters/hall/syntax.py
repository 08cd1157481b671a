"""Syntax colours for the lines of a diff. A lexer only says where colours change, so it cannot alter what is shown."""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from remit.domain.feedback.events import Side
from remit.domain.review.lines import DiffLine, LineKind
from remit.service.queries.diff_review import Listing

MAX_ABOVE_CHARACTERS = 200_000
"""How much of whole files one page has read, for their lines' sake. Past that, the shown lines are read alone."""
MAX_REMEMBERED = 2_000
PATIENCE_S = 15

Piece = tuple[str, str]
"""A CSS class, or none, and its text."""
_Source = tuple[str, str]
"""A file's name, and a text in its language."""
_known: dict[_Source, list[tuple[str, int]]] = {}


class ColouredLine(NamedTuple):
    line: DiffLine
    pieces: list[Piece]


class _Excerpt(NamedTuple):
    """What is read of one side of a file."""

    side: Side
    numbers: list[int]
    source: _Source


def coloured(listings: Sequence[tuple[str, Listing]]) -> list[list[ColouredLine]]:
    """Colour the lines of these paths. What cannot be read in time stays plain."""
    room, excerpts = MAX_ABOVE_CHARACTERS, []
    for path, listing in listings:
        sides = {_side(line) for line in listing.lines if line.old or line.new}
        excerpts.append([_excerpt(path, listing, side, room) for side in sorted(sides)])
        room -= sum(len(each.source[1]) for each in excerpts[-1])
    spans = _lexed([each.source for of_file in excerpts for each in of_file])

    def lines(listing: Listing, of_file: list[_Excerpt]) -> list[ColouredLine]:
        pieces: dict[tuple[Side, int | None], list[Piece]] = {
            (side, number): line
            for side, numbers, source in of_file
            for number, line in zip(numbers, _by_line(source[1], spans.get(source, [])), strict=False)
        }
        return [_with(line, pieces.get((_side(line), line.number(_side(line))), [])) for line in listing.lines]

    return [lines(listing, of_file) for (_, listing), of_file in zip(listings, excerpts, strict=True)]


def _side(line: DiffLine) -> Side:
    return Side.OLD if line.kind is LineKind.DEL else Side.NEW


def _excerpt(path: str, listing: Listing, side: Side, room: int) -> _Excerpt:
    """Take a side's lines as far as the last that is shown: from the top of the file, if there is room."""
    lines = {number: line.text[1:] for line in listing.lines if (number := line.number(side))}
    above = listing.texts[side].split("\n")[: max(lines)] if side in listing.texts else []
    if len(above) == max(lines) and sum(map(len, above)) <= room:
        lines = {number: text.removesuffix("\r") for number, text in enumerate(above, 1)}
    return _Excerpt(side, list(lines), (path.rpartition("/")[2], "".join(f"{text}\n" for text in lines.values())))


def _lexed(sources: Sequence[_Source]) -> dict[_Source, list[tuple[str, int]]]:
    found = {source: spans for source in sources if (spans := _known.get(source)) is not None}
    if wanted := [source for source in dict.fromkeys(sources) if source not in found]:
        program = [sys.executable, "-P", str(Path(__file__).with_name("lexing.py"))]
        with suppress(OSError, ValueError, subprocess.TimeoutExpired):
            done = subprocess.run(
                program, input=json.dumps(wanted).encode(), capture_output=True, timeout=PATIENCE_S, check=False
            )
            found |= dict(zip(wanted, map(json.loads, done.stdout.splitlines()), strict=False))
        if len(_known) > MAX_REMEMBERED:
            _known.clear()
        _known.update(found)
    return found


def _by_line(text: str, spans: list[tuple[str, int]]) -> Iterator[list[Piece]]:
    start, line = 0, list[Piece]()
    for css, length in spans:
        *ended, rest = text[start : (start := start + length)].split("\n")
        for part in ended:
            yield [*line, (css, part)]
            line = []
        line.append((css, rest))


def _with(line: DiffLine, pieces: list[Piece]) -> ColouredLine:
    if not pieces or "".join(text for _, text in pieces) != line.text[1:]:
        return ColouredLine(line, [("", line.text)])
    return ColouredLine(line, [("", line.text[0]), *(piece for piece in pieces if piece[1])])
