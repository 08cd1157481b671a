"""Whose fault a failed run is, when a known result still counts, and when an environment is recorded."""

from collections.abc import Callable, Mapping

from msgspec.structs import replace

from remit.domain.callers import marker_in
from remit.domain.gates import REFUSAL_TAIL_CHARACTERS, GateResult, GateRun
from remit.domain.instants import Instant
from remit.domain.proofs.environment import recordable
from remit.domain.proofs.events import EnvironmentRecorded, GateTried
from remit.domain.proofs.output import tells_of_a_clash
from remit.domain.values import Value


class Known(Value, frozen=True):
    """What is known of one tree under one command, set-up and environment."""

    run: GateRun
    """The latest."""
    at: Instant
    results: tuple[GateResult, ...]


def evolve(known: Known | None, run: GateRun, at: Instant) -> Known:
    tail = "" if run.result is GateResult.GREEN else run.output_tail[-REFUSAL_TAIL_CHARACTERS:]
    return Known(replace(run, output_tail=tail), at, tuple(sorted(_results(known, run))))


def must_repeat(run: GateRun, *, overlapped: bool) -> bool:
    """Whether a run goes again, alone: beside another, it may only have lost a port or a database."""
    return overlapped and run.result is GateResult.RED


def repeated(first: GateRun, alone: GateRun) -> GateRun:
    """The run made alone stands. If it is green its tree is flaky, unless the first lost a port or a lock."""
    return replace(alone, flaky=alone.result is GateResult.GREEN and not tells_of_a_clash(first.output_tail))


def blame(run: GateRun, on_base: Callable[[], GateRun]) -> GateRun:
    """Settle a failure that its output could not. It is the work's fault unless the base fails in the same way."""
    if not run.symptoms:
        return run
    base = on_base()
    if base.result is GateResult.INTERRUPTED:
        return replace(run, result=GateResult.INTERRUPTED, next_move=None)
    if set(run.symptoms) & set(base.symptoms):
        return replace(run, result=GateResult.UNRUNNABLE)
    if base.result is GateResult.UNRUNNABLE and not base.symptoms:  # The machine failed, so there is no telling.
        return replace(run, result=GateResult.UNRUNNABLE, next_move=base.next_move)
    return replace(run, result=GateResult.RED)


def with_flakiness(run: GateRun, known: Known | None) -> GateRun:
    """Mark a run whose tree has now been both red and green."""
    return replace(run, flaky=_results(known, run) >= {GateResult.RED, GateResult.GREEN})


def record_trial(brain_id: str, run: GateRun, at: Instant) -> list[GateTried]:
    """Record a run that is of no mission, unless it was interrupted, which says nothing of the tree."""
    return [] if run.result is GateResult.INTERRUPTED else [GateTried(brain_id, run, at=at)]


def record_environment(
    brain_id: str, host: str, recorded: Mapping[str, str] | None, offered: Mapping[str, str], at: Instant
) -> list[EnvironmentRecorded]:
    """Record the listed variables of a person's environment, and never an agent's."""
    variables = recordable(offered)
    if variables == recorded or marker_in(offered):
        return []
    return [EnvironmentRecorded(brain_id, host, variables, at=at)]


def inherit_environment(
    brain_id: str, host: str, own: Mapping[str, str] | None, relatives: dict[str, str] | None, at: Instant
) -> list[EnvironmentRecorded]:
    """Give a brain the environment of the relative whose clones it takes, unless it has one of its own."""
    return [EnvironmentRecorded(brain_id, host, relatives, at=at)] if own is None and relatives is not None else []


def _results(known: Known | None, run: GateRun) -> set[GateResult]:
    red_at_first = [GateResult.RED] if run.flaky else []
    return {*(known.results if known else ()), *red_at_first, run.result}
