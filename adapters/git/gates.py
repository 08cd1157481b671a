"""Running a gate in a throw-away worktree."""

import re
import time
from collections.abc import Callable
from pathlib import Path

from remit.adapters.git import program as git
from remit.adapters.git.environments import own_environment
from remit.adapters.git.worktrees import throwaway
from remit.adapters.process.supervision import NOT_EXECUTABLE, NOT_FOUND, Ended, supervise
from remit.domain.gates import Gate, GateResult, GateRun
from remit.domain.instants import HOUR, from_epoch

TIMEOUT_S = HOUR
TIMED_OUT = 124
TAIL_CHARACTERS = 16_000
# The last words of a launcher that found nothing to launch, and did not say so with its status.
_NOTHING_TO_RUN = re.compile(r"\S*python[\d.]*: No module named \S+|g?make(\[\d+\])?: \*\*\* \[.*\] Error 127")


class WorktreeGates:
    def __init__(self, folder: Path, timeout_s: float = TIMEOUT_S) -> None:
        self._folder = folder
        self._timeout_s = timeout_s

    def run(self, root: str, commit: str, gate: Gate, stop: Callable[[], bool] | None = None) -> GateRun:
        commit, tree = git.text(root, "rev-parse", f"{commit}^{{commit}}", f"{commit}^{{tree}}").split()
        started_at = from_epoch(time.time())
        with throwaway(self._folder, root, commit) as worktree:
            environment = own_environment(worktree, root, gate)

            def shell(command: str) -> Ended:
                arguments = environment.shell(command)
                return supervise(arguments, str(worktree), environment.variables, self._timeout_s, stop=stop)

            if environment.setup and (ended := shell(environment.setup)).status != 0:
                result, remark = GateResult.UNRUNNABLE, f"\nThe set-up failed: {environment.setup}\n"
            else:
                ended = shell(gate.command)
                result, remark = result_of(ended), ""
        if ended.timed_out:
            remark += f"\nIt did not end within {self._timeout_s:g} s.\n"
        status = TIMED_OUT if ended.status is None else ended.status
        tail = ended.tail(TAIL_CHARACTERS) + remark
        return GateRun(
            gate.command, commit, tree, result, status, ended.digest, tail, started_at, from_epoch(time.time())
        )


def result_of(ended: Ended) -> GateResult:
    """Class how a gate ended. A hang is red, since a change can cause one; being stopped says nothing of it."""
    if ended.status == 0:
        return GateResult.GREEN
    if ended.timed_out:
        return GateResult.RED
    last_line = ended.tail(1_000).strip().rpartition("\n")[2]
    unrunnable = ended.status in (None, NOT_EXECUTABLE, NOT_FOUND) or _NOTHING_TO_RUN.fullmatch(last_line)
    return GateResult.UNRUNNABLE if unrunnable else GateResult.RED
