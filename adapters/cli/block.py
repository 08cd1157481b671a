"""`remit block`."""

import click
from msgspec import UNSET

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, at_option, group
from remit.adapters.cli.screen import Tone, Toned
from remit.domain.blocks.decide import BlockChange
from remit.domain.blocks.state import BlockState
from remit.domain.limits import clip
from remit.service import blocks
from remit.service.ports.log import At
from remit.service.queries.brains import BlockList, BlockSummary, list_blocks


@group()
def block() -> None:
    """List and propose the named parts of this brain."""


@block.command("list")
@at_option
def list_(call: Call, at: At) -> None:
    """List this brain's blocks."""
    call.answer(list_blocks(call.app, call.caller, at), _render)


@block.command()
def propose(call: Call) -> None:
    """Propose blocks for the files that none covers."""
    blocks.propose_blocks(call.app, call.caller)
    call.answer(list_blocks(call.app, call.caller), _render)


@block.command("set")
@click.argument("name")
@click.option("--path", "paths", multiple=True, metavar="P", help="A file, folder or glob. Repeat it for each.")
@click.option("--gate", metavar="CMD", help="This block's own gate. An empty value clears it.")
@click.option("--human-only/--no-human-only", default=None, help="Fence it in every packet, once ratified.")
def set_(call: Call, name: str, paths: tuple[str, ...], gate: str | None, human_only: bool | None) -> None:
    """Propose a block, or a change to one. The owner ratifies it in the Hall."""
    chosen = UNSET if gate is None else gate.strip() or None
    changed = blocks.set_block(call.app, call.caller, BlockChange(name, paths, chosen, human_only))
    call.answer(BlockSummary.of(changed), lambda one: _render(BlockList([one])))


def _render(listed: BlockList) -> None:
    screen.table(
        ("Block", "Name", "State", "Versions", "Paths"),
        [
            (
                b.block_id,
                Toned(b.name, Tone.NAME),
                _state(b),
                f"{b.boundary_version}.{b.contract_version}",
                clip(", ".join(b.paths), 160) + (f"; gate: {b.gate}" if b.gate else ""),
            )
            for b in listed.blocks
        ],
    )
    if not listed.blocks:
        screen.hint("No blocks yet. Add some files, then run `remit block propose`.")
    elif any(b.pending or b.state is BlockState.PROPOSED for b in listed.blocks):
        screen.hint("The owner ratifies blocks on the Hall's map: `remit hall`.")


def _state(summary: BlockSummary) -> Toned:
    words = [summary.state, "human-only" if summary.human_only else "", "change pending" if summary.pending else ""]
    words += (f"by {name}" for name in summary.proposed_by)
    settled = summary.state is BlockState.RATIFIED and not summary.pending
    return Toned(", ".join(filter(None, words)), Tone.GOOD if settled else Tone.WARN)
