"""`remit pause`, `remit resume` and `remit notify`."""

import os

import click

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, command, group
from remit.service import home
from remit.service.home import HomeState


@command()
def pause(call: Call) -> None:
    """Stop all that Remit does unasked: hooks and the sweep."""
    said = "Paused. Hooks record nothing and the sweep starts nothing until `remit resume`."
    call.answer(home.pause(call.app, call.caller), lambda _: screen.say(said))


@command()
def resume(call: Call) -> None:
    """Restart hooks and the sweep after a pause."""
    call.answer(home.resume(call.app, call.caller), lambda _: screen.say("Remit is running."))


@group()
def notify() -> None:
    """Hear of each new candidate."""


@notify.command("set")
@click.argument("shell_command", metavar="CMD")
def set_(call: Call, shell_command: str) -> None:
    """Have the sweep run the shell command CMD once for each new candidate. An empty CMD clears it."""
    call.answer(home.set_notification(call.app, call.caller, shell_command, os.environ.get("PATH")), _render)


def _render(state: HomeState) -> None:
    if state.notify_command:
        screen.say("For each new candidate, the sweep runs:", state.notify_command)
    else:
        screen.say("No notification command is set.")
