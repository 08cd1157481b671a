"""`remit north` and `remit cockpit`."""

import click

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, at_option, command
from remit.adapters.cli.inputs import text_argument
from remit.domain.orientation.cockpit import cockpit_text
from remit.domain.orientation.north import north_text
from remit.service.ports.log import At


@command()
@click.argument("task", required=False)
@at_option
def north(call: Call, task: str | None, at: At) -> None:
    """Orient an agent: where it is, the files for TASK, what is known, and what to do next."""
    from remit.service.queries.north import north

    found = north(call.app, call.caller, task and text_argument(task, "task"), at)
    call.answer(found, lambda _: screen.say(north_text(found)))


@command()
@click.argument("slot", required=False)
@at_option
def cockpit(call: Call, slot: str | None, at: At) -> None:
    """Show an agent's compact dashboard, or open one SLOT by its name or number."""
    from remit.service.queries.cockpit import cockpit

    call.answer(cockpit(call.app, call.caller, slot, at), lambda found: screen.say(cockpit_text(found)))
