"""Printing for people. Every string passes through `plain`, so that users' text cannot drive the terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from typing import NamedTuple

import click
import msgspec

from remit.domain.refusals import Refusal
from remit.domain.text import escaped
from remit.domain.wording import counted

UNKNOWN = "unknown"
_MAX_EVIDENCE_LINES = 30
_NARROWEST_WRAPPED = 12


class Tone(StrEnum):
    GOOD = "green"
    WARN = "yellow"
    BAD = "red"
    NAME = "cyan"
    QUIET = "bright_black"


class Toned(NamedTuple):
    text: object
    tone: Tone | None


def toned(word: str) -> Toned:
    """Colour a phase, verdict, fate or status as the Hall does."""
    from remit.adapters.phrases import TONES

    colours = {"good": Tone.GOOD, "warn": Tone.WARN, "bad": Tone.BAD, "live": Tone.NAME, "quiet": Tone.QUIET}
    return Toned(word, colours.get(TONES.get(word, "")))


def plain(value: object) -> str:
    """Text with its control characters escaped. A figure with no measurement reads as unknown."""
    return UNKNOWN if value is None else escaped(str(value))


def say(*parts: object, err: bool = False) -> None:
    """One line, or several if the text has them. A part may be `Toned`."""
    pieces = (part if isinstance(part, Toned) else Toned(part, None) for part in parts)
    click.echo(" ".join(click.style(plain(text), tone) if tone else plain(text) for text, tone in pieces), err=err)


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

    Where the others leave it no room, the lines run on past the edge. Rich would cut them, and $10.00 would read $1.
    """
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cell(value: object) -> Text:
        text, tone = value if isinstance(value, Toned) else (value, None)
        return Text(plain(text), style=tone or "")

    cells = [[cell(value) for value in row] for row in rows]
    if not cells:
        return
    grid = Table(box=None, show_header=bool(columns), pad_edge=False, header_style="bold")
    for index, title in enumerate(columns or [""] * len(cells[0]), 1):
        grid.add_column(title, no_wrap=index < len(cells[0]), overflow="fold")
    for row in cells:
        grid.add_row(*row)
    *whole, last = (max(cell_len(str(each)) for each in (column.header, *column.cells)) for column in grid.columns)
    console = Console(highlight=False)
    if not sys.stdout.isatty() or console.width < sum(whole) + 2 * len(whole) + min(last, _NARROWEST_WRAPPED):
        console.width = 10_000
    with console.capture() as captured:
        console.print(grid)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))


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
