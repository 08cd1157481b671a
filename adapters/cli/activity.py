"""`remit activity`."""

import sys
from itertools import groupby
from shutil import get_terminal_size
from typing import Any

import click

from remit.adapters import activity_phrases as words
from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, at_option, command, since_option, until_option
from remit.adapters.cli.screen import Tone, Toned
from remit.adapters.moments import local
from remit.domain.activity.filters import Filters
from remit.domain.limits import clip
from remit.service.ports.log import At
from remit.service.queries import activity as queries
from remit.service.queries.activity import Activity, WorkLine

_PROMPT_BYTES = 80
_DOT = Toned("·", Tone.QUIET)
_FILES_NAMED = 2


@command()
@since_option
@until_option
@click.option("--by", metavar="AGENT", help="An agent with its sub-agents, or a program or a runner.")
@click.option(
    "--limit",
    type=click.IntRange(1, 10**9),
    metavar="N",
    help=f"The last N that match. Default: {queries.USUAL_LIMIT}, or all with --since.",
)
@click.option("--all-brains", is_flag=True, help="Every repository, not only this one.")
@click.argument("path", required=False)
@at_option
def activity(call: Call, limit: int | None, all_brains: bool, at: At, **filters: Any) -> None:
    """Tell what the agents did, or what was done to a file or a folder.

    It has a line for each piece of work: who, asked what, which files, how it ended, at what cost.
    """
    found = queries.activity(call.app, call.caller, Filters(**filters), limit, at, all_brains=all_brains)
    call.answer(found, lambda _: _render(found, is_narrowed=at is not None or any(filters.values())))


def _render(found: Activity, *, is_narrowed: bool) -> None:
    if found.more:
        screen.hint("Earlier work is left out. Pass --since, or raise --limit.")
    several = len({line.brain for line in found.work}) > 1
    for day, lines in groupby(found.work, lambda line: words.day_of(line.started_at)):
        screen.heading(day)
        _print([_row(line, with_brain=several) for line in lines])
    if found.work or is_narrowed:
        screen.hint(words.summary(found))
    else:
        screen.hint("No work yet. Agents show here once `remit install` has hooked their program.")
    screen.excluded(found.excluded_count)


def _print(rows: list[list[Toned]]) -> None:
    """Print a table or, in a terminal that is too narrow for one, put what follows each prompt under it."""
    width = sum(max(len(screen.plain(cell.text)) + 2 for cell in column) for column in zip(*rows, strict=True))
    if not sys.stdout.isatty() or width <= get_terminal_size().columns:
        screen.table((), rows)
        return
    for when, who, asked, *rest in rows:
        screen.say(when, who, asked)
        screen.say(" " * len(str(when.text)), *(part for cell in rest if cell.text for part in (_DOT, cell)))


def _row(line: WorkLine, *, with_brain: bool) -> list[Toned]:
    endings, rest = words.endings(line), line.file_count - _FILES_NAMED
    return [
        Toned(f"{local(line.started_at):%H:%M}", Tone.QUIET),
        Toned(words.who(line) + (f" in {line.brain}" if with_brain and line.brain else ""), Tone.NAME),
        Toned(clip(words.asked(line), _PROMPT_BYTES), None),
        Toned(", ".join(word for word, _ in endings), screen.COLOURS.get(endings[-1][1])),
        Toned(words.cost(line), None),
        Toned(", ".join(line.files[:_FILES_NAMED]) + (f" and {rest:,} more" if rest > 0 else ""), Tone.QUIET),
    ]
