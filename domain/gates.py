"""The gate: the command that proves a change."""

from enum import StrEnum

from remit.domain.blocks.state import Block
from remit.domain.brains.events import Settings
from remit.domain.instants import Instant
from remit.domain.refusals import Code, Refusal
from remit.domain.toolchains import ListFolder, ReadFile, evident_gate
from remit.domain.values import Value

REFUSAL_TAIL_CHARACTERS = 4_000


class Gate(Value, frozen=True):
    command: str
    setup: str | None = None
    search_path: str | None = None
    target: str | None = None
    """The branch whose `.worktreeinclude` counts, if it is not the default one."""


class GateResult(StrEnum):
    GREEN = "green"
    RED = "red"
    UNRUNNABLE = "unrunnable"
    """The set-up failed, or the shell found nothing to run. That says nothing about the change."""


class GateRun(Value, frozen=True):
    """A gate that Remit ran itself."""

    command: str
    commit: str
    tree: str
    result: GateResult
    exit_status: int
    output_hash: str
    """SHA-256 of the whole output."""
    output_tail: str
    """The end of the output, masked."""
    started_at: Instant
    finished_at: Instant


def require_gate(found: Gate | None) -> Gate:
    if found is None:
        next_move = "Have the owner run `remit brain set --gate CMD`."
        raise Refusal(Code.NO_GATE_DERIVABLE, "No gate is set, and no test command is evident.", next_move)
    return found


def gate_refusal(run: GateRun, **evidence: object) -> Refusal:
    """Make the refusal for a run that is red, or could not run."""
    tail = run.output_tail[-REFUSAL_TAIL_CHARACTERS:]
    evidence |= {"command": run.command, "exit_status": run.exit_status, "commit": run.commit, "output_tail": tail}
    if run.result is GateResult.RED:
        return Refusal(Code.GATE_FAILED, "The gate is red.", "Mend the work, commit, and gate again.", **evidence)
    next_move = "A gate runs in a fresh worktree. The owner gives it what it needs with `remit brain set --setup CMD`."
    return Refusal(
        Code.GATE_UNRUNNABLE, "The gate could not run, which says nothing of the work.", next_move, **evidence
    )


def choose_gate(block: Block | None, settings: Settings, read: ReadFile, names: ListFolder) -> Gate | None:
    """Choose the ratified block's gate, else the brain's, else the test command that is evident from the files."""
    command = (block.shape.gate if block and block.ratified else None) or settings.gate or evident_gate(read, names)
    return Gate(command, settings.setup, settings.search_path, settings.target) if command else None
