"""Printing for people. Every string passes through `plain`, so that users' text cannot drive the terminal."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from itertools import chain, zip_longest
from typing import NamedTuple

import click
import msgspec

from remit.domain.refusals import Refusal
from remit.domain.text import escaped
from remit.domain.wording import counted

UNKNOWN = "unknown"
_MAX_EVIDENCE_LINES = 30
_NARROWEST_WRAPPED = 12
_GAP = "  "


class Tone(StrEnum):
    GOOD = "green"
    WARN = "yellow"
    BAD = "red"
    NAME = "cyan"
    QUIET = "bright_black"


COLOURS = {"good": Tone.GOOD, "warn": Tone.WARN, "bad": Tone.BAD, "live": Tone.NAME, "quiet": Tone.QUIET}
"""The colour for each of the tones that the Hall has."""


class Toned(NamedTuple):
    text: object
    tone: Tone | None


def toned(word: str) -> Toned:
    """Colour a phase, verdict, fate or status as the Hall does."""
    from remit.adapters.phrases import TONES

    return Toned(word, COLOURS.get(TONES.get(word, "")))


def plain(value: object) -> str:
    """Text with its control characters escaped. A figure with no measurement reads as unknown."""
    return UNKNOWN if value is None else escaped(str(value))


def say(*parts: object, err: bool = False) -> None:
    """One line, or several if the text has them. A part may be `Toned`."""
    pieces = (part if isinstance(part, Toned) else Toned(part, None) for part in parts)
    click.echo(" ".join(_styled(plain(text), tone) for text, tone in pieces), err=err)


def heading(title: str) -> None:
    click.secho(plain(title), bold=True)


def hint(text: str) -> None:
    say(Toned(text, Tone.QUIET))


def excluded(brains: int) -> None:
    if brains:
        hint(f"{counted(brains, 'brain')} left out by isolation.")


def fields(rows: Iterable[tuple[str, object]]) -> None:
    """Labels and values, aligned."""
    table((), [(Toned(label, Tone.QUIET), value) for label, value in rows])


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns. Only the last one wraps, so that ids stay whole and can be copied.

    Where the others leave it no room, the lines run on past the edge, since a cut $10.00 would read $1.
    Rich's tables are not used: importing and drawing one took a quarter of a command's time.
    """
    if not (grid := list(rows)):
        return
    grid[:0] = [columns] if columns else []
    cells = [[_lines_of(each.text if isinstance(each, Toned) else each) for each in row] for row in grid]
    widths = [max(map(_width, chain(*column))) for column in zip_longest(*cells, fillvalue=[""])]
    room = _terminal_width() - sum(width + len(_GAP) for width in widths[:-1])
    if min(widths[-1], _NARROWEST_WRAPPED) <= room < widths[-1]:
        for last in (row[-1] for row in cells if len(row) == len(widths)):
            last[:] = [part for line in last for part in _wrapped(line, room)]
    lines = []
    for row, texts in zip(grid, cells, strict=True):
        for parts in zip_longest(*texts, fillvalue=""):
            padded = [
                (_styled(part, each.tone) if isinstance(each, Toned) else part) + " " * (width - _width(part))
                for part, each, width in zip(parts, row, widths, strict=False)
            ]
            line = _GAP.join(padded).rstrip()
            lines.append(click.style(line, bold=True) if row is columns else line)
    click.echo("\n".join(lines))


def _lines_of(value: object) -> list[str]:
    return plain(value).expandtabs().splitlines() or [""]


def _styled(text: str, tone: Tone | None) -> str:
    return click.style(text, tone) if text and tone and not os.environ.get("NO_COLOR") else text


def _width(text: str) -> int:
    """How many of the terminal's cells it takes."""
    if text.isascii() or text.replace("…", "").isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _terminal_width() -> int:
    """A pipe or a file has no edge."""
    if not sys.stdout.isatty():
        return sys.maxsize
    from shutil import get_terminal_size

    return get_terminal_size().columns


def _wrapped(text: str, width: int) -> Iterator[str]:
    """Break a line between its words, and inside one that is wider than a line. `textwrap` knows no wide letters."""
    from rich.cells import chop_cells

    line = ""
    for word in re.findall(r"\s*\S+", text):
        if line and _width(line + word) > width:
            yield line
            line, word = "", word.lstrip()
        line += word
        if _width(line) > width:
            *full, line = chop_cells(line, width)
            yield from full
    yield line


def refusal(refused: Refusal) -> None:
    from remit.adapters.phrases import refusal_evidence

    say(Toned(f"{refused.code}:", Tone.BAD), refused.message, err=True)
    for name, value in refusal_evidence(refused).items():
        items = value if isinstance(value, list | tuple) else str(value).splitlines()
        lines = [item if isinstance(item, str) else msgspec.json.encode(item).decode() for item in items]
        shown = lines[0] if len(lines) == 1 else "".join(f"\n    {line}" for line in lines[-_MAX_EVIDENCE_LINES:])
        say(Toned(f"  {name}:", Tone.QUIET), shown, err=True)
    say(Toned("Next:", Tone.NAME), refused.next_move, err=True)


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function of (done, total). It draws on standard error, and only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
