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
    recorded: dict[str, str] | None = None
    """The owner's values of the listed variables, once some are recorded on this host."""
    named: tuple[str, ...] = ()
    """The further variables that it gets from its caller."""


class GateResult(StrEnum):
    GREEN = "green"
    RED = "red"
    UNRUNNABLE = "unrunnable"
    """Its environment lacks something. That says nothing about the change, and counts against nobody."""
    INTERRUPTED = "interrupted"

    @property
    def is_verdict(self) -> bool:
        """Whether it says anything of the tree."""
        return self in (GateResult.GREEN, GateResult.RED)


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
    conditions: str | None = None
    """A digest of the command, the set-up and the environment. A run with none is never reused."""
    flaky: bool = False
    """Under these conditions, the tree has been both red and green."""
    symptoms: tuple[str, ...] = ()
    """Digests of how it failed, where no test did."""
    next_move: str | None = None
    """The remedy, if it is unrunnable."""
    withheld: tuple[str, ...] = ()
    """The caller's variables that it did not get, and that its output names."""


def require_gate(found: Gate | None) -> Gate:
    if found is None:
        next_move = "Have the owner run `remit brain set --gate CMD`."
        raise Refusal(Code.NO_GATE_DERIVABLE, "No gate is set, and no test command is evident.", next_move)
    return found


def gate_refusal(run: GateRun, **evidence: object) -> Refusal:
    """Make the refusal for a run that is not green."""
    tail = run.output_tail[-REFUSAL_TAIL_CHARACTERS:]
    evidence |= {"command": run.command, "exit_status": run.exit_status, "commit": run.commit, "output_tail": tail}
    if run.result is GateResult.INTERRUPTED:
        message = "The gate was interrupted, which says nothing of the work."
        return Refusal(Code.GATE_INTERRUPTED, message, "Run it again.", **evidence)
    if run.result is GateResult.RED:
        message = "The gate is red" + (", and flaky: it has been green on this very tree." if run.flaky else ".")
        return Refusal(Code.GATE_FAILED, message, f"Mend the work, commit, and gate again. {env_hint(run)}", **evidence)
    message = "The gate could not run, which says nothing of the work."
    return Refusal(Code.GATE_UNRUNNABLE, message, remedy_for(run), **evidence)


def remedy_for(run: GateRun) -> str:
    """Say what would let an unrunnable gate run."""
    remedy = run.next_move or "Give a fresh worktree what it needs with `remit brain set --setup CMD`."
    return remedy if "--env" in remedy else f"{remedy} {env_hint(run)}"


def env_hint(run: GateRun) -> str:
    """Say how a gate gets a variable, since a failure for want of one can look like any other."""
    if not run.withheld:
        return "If it needs a variable of yours, the owner names that with `remit brain set --env NAME`."
    options = " ".join(f"--env {name}" for name in run.withheld)
    return f"It was not given {', '.join(run.withheld)}. If it needs that, the owner runs `remit brain set {options}`."


def choose_gate(block: Block | None, settings: Settings, read: ReadFile, names: ListFolder) -> Gate | None:
    """Choose the ratified block's gate, else the brain's, else the test command that is evident from the files."""
    command = (block.shape.gate if block and block.ratified else None) or settings.gate or evident_gate(read, names)
    return as_gate(command, settings) if command else None


def as_gate(command: str, settings: Settings) -> Gate:
    return Gate(command, settings.setup, settings.search_path, settings.target)
