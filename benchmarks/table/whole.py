"""Filling the table: the same work on a small home and a year's, in a small repository and then a large one."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from benchmarks.figures import IMPORT_FLOOR
from benchmarks.scale import SHORT, Home
from benchmarks.table import commands, hooks, pages, tools
from benchmarks.table.commands import time_commands
from benchmarks.table.places import Place, made_up_repository
from benchmarks.table.rows import HEADING, Row, Table

_SECTIONS = {"remit": 0, "MCP": 2, "Hall": 3}
"""The order of the rows, by their first word. A hook's is its program."""


def without_recipe() -> set[str]:
    """What is in a registry, and neither timed nor left out for a reason."""
    return set().union(*(each.without_recipe() for each in (commands, hooks, tools, pages)))


def rows(folder: Path, events: int, large: Path | None) -> list[Row]:
    if missing := without_recipe():
        raise SystemExit(f"benchmarks/table/ has no recipe for {', '.join(sorted(missing))}.")
    table = Table(Home(folder, SHORT).run(*IMPORT_FLOOR))
    for repository in (None, large or made_up_repository(folder)):
        print(f"Timing everything in a {'large' if repository else 'small'} repository.", file=sys.stderr)
        fill(table, [Place(Home(folder, each), repository) for each in (SHORT, events)])
    print(HEADING)
    return sorted(table.rows.values(), key=lambda row: _SECTIONS.get(row.name.split()[0], 1))


def fill(table: Table, places: Sequence[Place]) -> None:
    time_commands(table, places, commands.WRITES)
    with ExitStack() as stack:
        for place in places:
            stack.enter_context(place.during_a_run())
        time_commands(table, places, commands.DURING_A_RUN)
        tools.time_tools(table, places, of_a_run=True)
    time_commands(table, places, commands.READS)
    pages.time_pages(table, places)
    tools.time_tools(table, places, of_a_run=False)
    hooks.time_hooks(table, places)
    time_commands(table, places, commands.LAST)
    for name, reason in commands.UNTIMED.items():
        table.leave_out(f"remit {name}", reason)
