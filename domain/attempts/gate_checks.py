"""What a gate must show before any money is spent, and whether a fix's test was red first."""

import re
from collections.abc import Callable, Sequence

from remit.domain.attempts.events import Hold
from remit.domain.attempts.state import RECHECK_S
from remit.domain.blocks.state import Block
from remit.domain.brains.state import Brain
from remit.domain.gates import REFUSAL_TAIL_CHARACTERS, Gate, GateResult, GateRun, env_hint, gate_refusal, remedy_for
from remit.domain.instants import Instant, elapsed
from remit.domain.missions.candidates import ExaminedCommit
from remit.domain.missions.letters import RedFirst, StackedOn
from remit.domain.missions.state import Mission
from remit.domain.paths import covering
from remit.domain.proofs.decide import Known
from remit.domain.ranking.kinds import FileKind, kind_of
from remit.domain.refusals import Code
from remit.domain.runners.events import Runner
from remit.domain.stamps import digest
from remit.domain.values import Value

BROKEN = b')( Remit broke this file, to see whether the gate notices. "\n'
"""A syntax error in every language that Remit knows."""
_INLINE_TEST = re.compile(r"^\+[ \t]*(?:#\[(?:\w+::)*test\b|#\[cfg\(test\)\]|>>> |///[ \t]*assert|test \")", re.M)
"""Rust's tests and Python's doctests stand in the source file, and cannot be applied without the fix."""


class AttemptBase(Value, frozen=True):
    """What an attempt to build starts from."""

    mission: Mission
    runner: Runner
    brain: Brain
    block: Block | None
    root: str
    gate: Gate
    start: str
    """The target, or the mission's earlier work."""
    fork_point: str
    """Where that left the target or, once it is stacked, the work of its predecessors."""
    stacked_on: tuple[StackedOn, ...] = ()
    """The candidates that it belongs on."""

    @property
    def grounds(self) -> str:
        """A digest of all that the checks depend on."""
        return digest((self.fork_point, self.gate, self.block and self.block.shape, *self.stacked_on))

    def gate_for(self, examined: ExaminedCommit) -> Gate:
        """The gate that proves the work: that of the block which its diff touches, or else the one it began with."""
        return self.runner.with_search_path(examined.gate) if examined.gate else self.gate


def gate_hold(base: AttemptBase, unchanged: GateRun, with_broken: Callable[[Block], GateRun]) -> Hold | None:
    """Hold a mission unless its gate runs, passes and, for a charter, fails when the block's sources are broken."""

    def hold(code: Code, message: str, next_move: str, run: GateRun) -> Hold:
        tail = run.output_tail[-REFUSAL_TAIL_CHARACTERS:]
        return Hold(code, f"The gate `{base.gate.command}` {message}", next_move, tail, base.grounds)

    if unchanged.result is GateResult.INTERRUPTED:
        return Hold.of(gate_refusal(unchanged))
    if unchanged.result is GateResult.UNRUNNABLE:
        return hold(Code.GATE_UNRUNNABLE, "could not run.", remedy_for(unchanged), unchanged)
    if unchanged.result is GateResult.RED:
        cure = "Send back one of the predecessors, which fail together." if base.stacked_on else None
        next_move = f"{cure or 'Make it green on the target.'} {env_hint(unchanged)}"
        return hold(Code.BASE_RED, "is red before any change.", next_move, unchanged)
    if not (base.mission.report_id and base.block):
        return None
    if (broken := with_broken(base.block)).result is GateResult.INTERRUPTED:
        return Hold.of(gate_refusal(broken))
    if broken.result is GateResult.GREEN:
        message = f"stays green when the sources of {base.block.name} are broken."
        return hold(Code.GATE_BLIND, message, "Give that block a test, or a gate that runs its tests.", broken)
    return None


def files_to_break(block: Block, tracked: Sequence[str]) -> list[str]:
    """Choose the block's source code; if it has none, all of it that is no test; failing that, all of it."""
    paths = [path for path in tracked if covering(block.shape.paths, path)]
    sources = [path for path in paths if kind_of(path) is FileKind.SOURCE]
    return sources or [path for path in paths if kind_of(path) is not FileKind.TEST] or paths


def is_reusable(known: Known, now: Instant, *, broken_on_purpose: bool, afresh: bool) -> bool:
    """Whether a tree's last check still counts. A failure may be the machine's fault, so it counts only for a while."""
    if known.run.result is GateResult.GREEN or (broken_on_purpose and known.run.result is GateResult.RED):
        return True
    return not afresh and elapsed(known.at, now) < RECHECK_S


def red_first(
    mission: Mission,
    paths: Sequence[str],
    diff: Callable[[], str],
    on_base: Callable[[], GateResult],
    with_only: Callable[[list[str]], GateResult],
) -> RedFirst | None:
    """Prove a charter's green fix: the gate must pass on its base, and fail there with only the changed tests."""
    if not mission.report_id:
        return None
    tests = [path for path in paths if kind_of(path) is FileKind.TEST]
    if not tests:
        return RedFirst.INSEPARABLE if _INLINE_TEST.search(diff()) else RedFirst.NO_TEST
    proven = len(tests) < len(paths) and on_base() is GateResult.GREEN and with_only(tests) is GateResult.RED
    return RedFirst.PROVEN if proven else RedFirst.NOT_PROVEN
