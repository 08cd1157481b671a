"""Proposing, changing and finding blocks."""

from collections.abc import Iterable

from msgspec.structs import replace

from remit.domain import ids
from remit.domain.blocks import decide, state
from remit.domain.blocks.state import Block
from remit.domain.callers import Caller, admit_name
from remit.domain.refusals import Code
from remit.domain.secrets import admit_command
from remit.projections.blocks import Blocks
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.ports.log import View


def propose_blocks(app: App, caller: Caller) -> None:
    binding = bind(app, caller)
    brain_id, files = binding.brain.brain_id, app.repositories.files(binding.checkout)
    with app.log.transaction() as log:
        log.append(*decide.propose(log.of(Blocks).of_brain(brain_id), brain_id, files, app.new_id, log.now))


def set_block(app: App, caller: Caller, asked: decide.BlockChange) -> Block:
    binding = bind(app, caller)
    brain_id, name = binding.brain.brain_id, admit_name(asked.name)
    paths = [app.places.repository_path(binding.checkout, caller.cwd, path) for path in asked.paths]
    if asked.gate:
        admit_command(asked.gate)
    with app.log.transaction() as log:
        block, asked = log.of(Blocks).named(brain_id, name), replace(asked, name=name, paths=paths)
        log.append(*decide.change(block, brain_id, asked, caller.named, app.new_id, log.now))
        return find_block(log, brain_id, name)


def find_block(view: View, brain_id: str, typed: str) -> Block:
    """Find a block by its name, or by the start of its id."""
    blocks = view.of(Blocks)
    if block := blocks.named(brain_id, typed):
        return block
    prefix = ids.id_prefix("sb", typed)
    found = (block.block_id for block in blocks.of_brain(brain_id) if block.block_id.startswith(prefix))
    return blocks.blocks[ids.only(found, typed, Code.UNKNOWN_BLOCK, "remit block list")]


def main_block(view: View, brain_id: str, paths: Iterable[str]) -> Block | None:
    return next(iter(state.blocks_of(view.of(Blocks).of_brain(brain_id), paths)), None)


def fences(view: View, brain_id: str) -> tuple[str, ...]:
    return state.fences(view.of(Blocks).of_brain(brain_id))
