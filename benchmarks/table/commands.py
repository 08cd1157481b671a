"""How to run each command, and what it must say. They run in this order, and later ones use the ids of earlier ones."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import click

from benchmarks.table.places import Place
from benchmarks.table.rows import DOCTOR, MAX_GROWTH, READ, Limits, Table
from remit.adapters.cli.root import remit


@dataclass(frozen=True)
class Recipe:
    command: str
    arguments: str
    says: str
    limits: Limits | None = None
    """None for what changes something, and so is run once."""
    prefix: str = ""
    """Variables and options that stand before the command."""
    before: Callable[[Place], None] | None = None
    small_home_only: bool = False
    """On the year's it takes seconds, and the passes time it."""

    @property
    def name(self) -> str:
        arguments = re.sub(r"'?{(\w+)}'?", lambda found: found[1].upper(), self.arguments) if self.limits else ""
        return " ".join(filter(None, ("remit", self.command, arguments)))


write = Recipe
read = partial(Recipe, limits=Limits(READ))
daily = partial(Recipe, limits=Limits(READ, MAX_GROWTH))
whole_pass = partial(read, small_home_only=True)
_AGENT, _IN_TREE, _IN_RUN = "--agent visitor", "--agent visitor -C {tree}", "REMIT_RUN={live_run}"

WRITES = (
    write("install", "claude", ".mcp.json"),
    write("brain set", "--gate 'make test'", "make test"),
    write("brain link", "first", "first"),
    write("ingest", "", "files"),
    write("backtest", "--commits 5", "BM25"),
    write("tune", "--commits 5", "dopted"),
    write("block set", "rules --path domain", "rules"),
    write("delegate", "'{task}'", r"(?P<delegation>dlg_\w+)", prefix=_AGENT),
    write("debrief", "{delegation} --outcome success", "{file}", prefix=_AGENT, before=Place.edit),
    write("presence beat", "--path {file}", "visitor", prefix=_AGENT),
    write("presence leave", "", "Left", prefix=_AGENT),
    write("memory add", "'A fence is a glob' --evidence {file}", r"(?P<claim>clm_\w+)", prefix=_AGENT),
    write("memory learn", "{claim} helped", "{claim}", prefix="--agent bo"),
    write(
        "memory promote",
        "{claim} --reason General",
        r"(?!{claim})(?P<copy>clm_\w+)",
        before=Place.verify_claim,
        prefix=_AGENT,
    ),
    write("memory consolidate", "{claim} {copy}", r"(?P<merge>clm_\w+)", prefix=_AGENT),
    write("memory approve", "{merge}", "{merge}", prefix="--agent bo"),
    write("memory demote", "{copy}", "{copy}"),
    write("report add", "--class bug --what '{task}'", r"report (?P<report>\w+)", prefix=_AGENT),
    write("report import", "{files}/issues.json", "1"),
    write("runner add", "{files}/fixer.toml", "is trusted"),
    write("runner trust", "fixer", "is trusted"),
    write("runner release", "fixer", "is not held"),
    write("run", "fixer '{task}'", r"Fixed.*(?P<run>run_\w+)"),
    write("mission open", "'Rename a module'", r"(?P<mission>msn_\w+)", prefix=_IN_TREE),
    write("mission post", "{mission} --phase executing", "executing", prefix=_IN_TREE),
    write("mission gate", "{mission}", "green", prefix=_IN_TREE),
    write(
        "mission cancel",
        "{spare}",
        "{spare}",
        before=lambda place: place.remit("mission open Spare", r"(?P<spare>msn_\w+)"),
    ),
    write("mission retry", "{spare}", r"(?!{spare})(?P<retry>msn_\w+)"),
    write("mission spawn", "{retry} --runner fixer --wait", "candidate"),
    write("mission answer", "{asking} 'The first'", "{asking}", before=Place.have_a_question_asked),
    write("mission archive", "{asking}", "{asking}"),
    write("plan add", "{files}/plan.toml", r"(?P<plan>pln_\w+)"),
    write("plan start", "{plan} --runner fixer --wait", "{plan}"),
    write("plan stop", "{plan}", "{plan}"),
    write("notify set", "true", "true"),
    write("pause", "", "aused"),
    write("resume", "", "running"),
)
DURING_A_RUN = (
    read("peer list", "", "fixer", prefix=_IN_RUN),
    write("peer ask", "fixer '{task}'", "Fixed", prefix=_IN_RUN),
)
READS = (
    read("", "--help", "Every day", before=Place.settle),
    Recipe("sweep", "", "^$", Limits(growth=MAX_GROWTH)),
    read("sweep", "--dry-run", "Nothing"),
    read("tray", "", "Rename a module"),
    read("tray", "--at {lately}", "Rename a module"),
    read("tray", "--at {earlier}", "."),
    daily("board", "", "{mission}"),
    read("board", "--at {lately}", "Rename a module"),
    daily("north", "", "first"),
    read("north", "'{task}'", "{file}"),
    read("north", "--at {lately}", "first"),
    read("cockpit", "", "first"),
    daily("presence list", "", "live-0"),
    read("activity", "", "fence"),
    read("activity", "{file}", "fence"),
    read("why", "{file}", "claude-table"),
    read("cost", "", "claude"),
    read("metrics", "", "wait"),
    read("mission show", "{mission}", "words.py"),
    read("mission show", "{retry} --diff", r"\+run_"),
    read("mission logs", "{retry}", "Fixed"),
    read("plan list", "", "{plan}"),
    read("plan show", "{plan}", "Say so"),
    read("tidy", "", "."),
    read("delegations", "", "{delegation}"),
    read("replay", "{delegation}", "{file}"),
    read("calibration", "", "scope_precision"),
    read("memory list", "", "A fence is a glob"),
    read("memory recall", "'fence glob'", "A fence is a glob"),
    read("memory show", "{claim}", "A fence is a glob"),
    read("portfolio", "", "first"),
    read("report list", "", "{report}"),
    read("report show", "{report}", "fence"),
    read("runner list", "", "fixer"),
    read("runner limits", "", "at once"),
    read("runner tune", "fixer", "fixer"),
    read("run", "fixer --dry-run", "cap"),
    read("lineage", "", "{run}"),
    read("brain list", "", "first"),
    read("block list", "", "rules"),
    read("log head", "", r"^\d+:\w+$"),
    read("log show", "", "presence.beat"),
    read("log show", "--by visitor", "visitor"),
    read("log show", "{file}", "presence.beat"),
    whole_pass("log verify", "", "The chain holds"),
    whole_pass("log audit", "", "equals a fold"),
    whole_pass("log export", "", "presence.beat"),
    whole_pass("log rebuild", "", "Rebuilt"),
    Recipe("doctor", "", "chain holds", Limits(DOCTOR)),
)
LAST = (
    write("block propose", "", "service"),
    write(
        "log import",
        "{files}/export",
        "Imported",
        prefix="REMIT_HOME={files}/home",
        before=Place.export,
        small_home_only=True,
    ),
    write("runner remove", "fixer", "is removed"),
    write("brain isolate", "", "isolated"),
    write("uninstall", "claude", ".mcp.json"),
)
UNTIMED = {
    "hall": "A server, which does not end. Its pages are below.",
    "mcp": "A server, which does not end. Its tools are below, and its start is in the part `mcp`.",
    "hook": "Its events are below.",
    "demo": "It has a home and a repository of its own, and ends as a server.",
}


def registered(group: click.Group = remit) -> dict[str, click.Command]:
    """Every command that can be run, by its words."""
    context, found = click.Context(group), {}
    for name in group.list_commands(context):
        if isinstance(command := group.get_command(context, name), click.Group):
            found |= {f"{name} {words}": each for words, each in registered(command).items()}
        else:
            found[name] = command
    return found


def without_recipe() -> set[str]:
    return set(registered()) - {*UNTIMED, *(each.command for each in (*WRITES, *DURING_A_RUN, *READS, *LAST))}


def time_commands(table: Table, places: Sequence[Place], recipes: Sequence[Recipe]) -> None:
    for recipe in recipes:
        chosen = places[:1] if recipe.small_home_only else places
        for place in chosen if recipe.before else ():
            recipe.before(place)
        line = f"{recipe.prefix} {recipe.command} {recipe.arguments}"
        works = [partial(place.remit, line, recipe.says) for place in chosen]
        if recipe.limits:
            table.repeated(recipe.name, works, recipe.limits)
        else:
            table.once(recipe.name, works)
