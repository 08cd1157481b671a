"""`remit mcp` and `remit hook`: the commands that agent programs run."""

import gc

import click

from remit.adapters.cli.frame import Call, command


@command(beats=False)
def mcp(call: Call) -> None:
    """Serve what an agent may do over MCP, on standard input and output."""
    gc.disable()  # The SDK builds hundreds of classes as it is imported, and none of that is garbage.
    from remit.adapters.mcp.server import serve

    gc.freeze()
    gc.enable()
    serve(call.app, call.caller)


@command(beats=False)
@click.argument("program", metavar="claude|codex|cursor|gemini", default="")
def hook(call: Call, program: str) -> None:
    """Take one hook event on standard input. `remit install` sets it up.

    It always exits 0 within two seconds. What it had to drop shows in `remit doctor`.
    """
    from remit.adapters.hooks.entry import run

    run([program])
