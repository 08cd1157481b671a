"""`remit hall`."""

import click

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, command

DEFAULT_PORT = 7364


@command(beats=False)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True, help="0 takes a free one."
)
@click.option("--no-open", is_flag=True, help="Print the sign-in link, and open no browser.")
@click.option("--lost-passkey", is_flag=True, help="Offer to forget every passkey. Verification reports it for ever.")
def hall(call: Call, port: int, no_open: bool, lost_passkey: bool) -> None:
    """Open your page, where you read agents' work and land it."""
    from remit.adapters.hall.launch import serve  # `remit --help` imports every command.

    serve(
        call.app,
        call.caller,
        port,
        page="/security" if lost_passkey else "/",
        open_browser=not no_open,
        say=screen.say,
        announce=(lambda link: call.answer({"url": link}, str)) if call.as_json else None,
        passkey_lost=lost_passkey,
    )
