"""`remit delegate`."""

import sys
from typing import Any

import click

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, command
from remit.adapters.cli.inputs import text_argument
from remit.domain.delegation.packet import DEFAULT_NODES, DEFAULT_TOKENS, MAX_TOKENS, Budget, Packet
from remit.service.delegation import packets


@command()
@click.argument("task")
@click.option("--path", "paths", multiple=True, metavar="P", help="A file, folder or glob that it may touch.")
@click.option("--seed", "seeds", multiple=True, metavar="S", help="A file or symbol to put first.")
@click.option("--fence", "fences", multiple=True, metavar="P", help="A file, folder or glob that it must not touch.")
@click.option(
    "--tokens",
    type=click.IntRange(min=1),
    default=DEFAULT_TOKENS,
    metavar="N",
    help=f"The prompt's size beyond the task. Default {DEFAULT_TOKENS:,}, at most {MAX_TOKENS:,}.",
)
@click.option(
    "--max-nodes",
    type=click.IntRange(min=1),
    default=DEFAULT_NODES,
    metavar="N",
    help=f"How many files and claims it may name. Default {DEFAULT_NODES}.",
)
@click.option("--subagent", metavar="NAME", help="Who will do the work.")
def delegate(call: Call, task: str, tokens: int, max_nodes: int, **options: Any) -> None:
    """Compose a packet for TASK, and print its prompt.

    TASK may be `-`, for standard input. The repository is not changed.
    """
    request = packets.DelegateRequest(text_argument(task, "task"), budget=Budget(tokens, max_nodes), **options)
    call.answer(packets.delegate(call.app, call.caller, request), _render)


def _render(packet: Packet) -> None:
    screen.say(packet.prompt_markdown.removesuffix("\n"))
    if sys.stderr.isatty():  # Only the prompt goes to standard output, so that it can be piped to an agent.
        hint = f"\nGive this prompt to an agent. When it is done: remit debrief {packet.delegation_id}"
        screen.say(screen.Toned(hint, screen.Tone.QUIET), err=True)
