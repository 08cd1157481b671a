"""The table of commands. A command's module is imported only when it is run."""

import re
from importlib import import_module
from pathlib import Path

import click

from remit.adapters.cli.frame import Group

# Section of `--help` -> command -> the module in `adapters/cli` that defines it under that name.
SECTIONS = {
    "Every day": {"hall": "hall", "tray": "tray", "activity": "activity", "why": "why", "cost": "cost"},
    "To begin": {"install": "install", "demo": "demo", "doctor": "doctor"},
    "Missions and plans": {"board": "board", "mission": "mission", "plan": "plan", "tidy": "tidy"},
    "Delegating": {
        "delegate": "delegate",
        "debrief": "debrief",
        "delegations": "delegations",
        "replay": "replay",
        "calibration": "calibration",
        "ingest": "ranking",
        "backtest": "ranking",
        "tune": "ranking",
    },
    "Working together": {
        "north": "orientation",
        "cockpit": "orientation",
        "presence": "presence",
        "memory": "memory",
        "portfolio": "memory",
    },
    "Reports and runners": {
        "report": "report",
        "sweep": "sweep",
        "runner": "runner",
        "run": "run",
        "peer": "run",
        "lineage": "run",
        "metrics": "metrics",
    },
    "Settings and upkeep": {
        "brain": "brain",
        "block": "block",
        "notify": "home",
        "pause": "home",
        "resume": "home",
        "log": "log",
        "uninstall": "install",
        "mcp": "hosts",
        "hook": "hosts",
    },
}
COMMANDS = {name: module for section in SECTIONS.values() for name, module in section.items()}


def summary_of(name: str) -> str:
    """Read the first line of a command's docstring from its source, since importing every command is slow."""
    source = Path(__file__).with_name(f"{COMMANDS[name]}.py").read_text(encoding="utf-8")
    found = re.search(rf'^def {name}\(.*?^    """(.*?)(?:"""|$)', source, re.MULTILINE | re.DOTALL)
    return found[1] if found else ""


class Root(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"remit.adapters.cli.{COMMANDS[cmd_name]}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(11), summary_of(name)) for name in names])


@click.group(cls=Root, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="remit")
@click.pass_context
def remit(context: click.Context) -> None:
    """The record and the rules for a person who runs many AI coding agents.

    New here? Run `remit install`, let an agent work in a repository, and then run `remit hall`.
    With no command, it shows the tray.
    """
    if context.invoked_subcommand is None:
        from remit.adapters.cli.tray import tray

        with tray.make_context("tray", [], context) as tray_context:
            tray.invoke(tray_context)
