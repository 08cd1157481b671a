"""The table of commands. A command's module is imported only when it is run."""

from importlib import import_module

import click

from remit.adapters.cli.frame import Group

# Section of `--help` -> command -> the module in `adapters/cli` that defines it under that name.
SECTIONS = {
    "Every day": {"tray": "tray", "hall": "hall", "board": "board", "tidy": "tidy"},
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
        "mission": "mission",
        "plan": "plan",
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
    "Setting up": {
        "demo": "demo",
        "install": "install",
        "uninstall": "install",
        "doctor": "doctor",
        "brain": "brain",
        "block": "block",
        "notify": "home",
        "pause": "home",
        "resume": "home",
        "mcp": "hosts",
        "hook": "hosts",
    },
    "The record": {"activity": "activity", "why": "why", "cost": "cost", "log": "log"},
}
COMMANDS = {name: module for section in SECTIONS.values() for name, module in section.items()}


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
            commands = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(title):
                formatter.write_dl([(name.ljust(11), c.get_short_help_str(100)) for name, c in commands if c])


@click.group(cls=Root, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="remit")
@click.pass_context
def remit(context: click.Context) -> None:
    """The record and the rules for a person who runs many AI coding agents.

    With no command, it shows the tray.
    """
    if context.invoked_subcommand is None:
        from remit.adapters.cli.tray import tray

        with tray.make_context("tray", [], context) as tray_context:
            tray.invoke(tray_context)
