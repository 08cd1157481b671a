"""The `Changes` port, on real worktrees."""

import time
from collections.abc import Sequence
from pathlib import Path

from remit.adapters.git import reflogs
from remit.adapters.git.guarded import guarded_files
from remit.adapters.git.program import unbound_environment
from remit.adapters.git.snapshots import read_status
from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.delegation.changes import Baseline, Observation
from remit.domain.delegation.grades import Check
from remit.domain.instants import HOUR
from remit.domain.refusals import Code, Refusal

VERIFY_TIMEOUT_S = HOUR
TAIL_CHARACTERS = 2_000
_UNRUNNABLE = {126: "is not executable", 127: "names a program that was not found", None: "did not end within an hour"}


class GitChanges:
    def __init__(self, scratch_dir: Path) -> None:
        self._scratch_dir = scratch_dir

    def snapshot(self, checkout: Checkout) -> Snapshot:
        return read_status(checkout, self._scratch_dir)[0]

    def baseline(self, checkout: Checkout, fences: Sequence[str]) -> Baseline:
        taken = time.clock_gettime(time.CLOCK_REALTIME)
        now, ignored = read_status(checkout, self._scratch_dir, ignored=bool(fences))
        guarded = guarded_files(checkout.root, ignored, fences)
        return Baseline(checkout.root, checkout.git_dir, now, guarded, reflogs.newest_stash(checkout), taken)

    def since(self, checkout: Checkout, baseline: Baseline, fences: Sequence[str], mapped: Snapshot) -> Observation:
        from remit.adapters.git.attribution import attribute  # Delegating does not need it.

        return attribute(checkout, self._scratch_dir, baseline, self.baseline(checkout, fences), mapped)

    def verify(self, checkout: Checkout, command: str) -> Check:
        """Run a grader's command, and refuse if it cannot run: that says nothing of the work, so it is no outcome."""
        from remit.adapters.process.supervision import supervise

        ended = supervise(["/bin/sh", "-c", command], checkout.root, unbound_environment(), VERIFY_TIMEOUT_S)
        status, tail = ended.status, ended.tail(TAIL_CHARACTERS)
        if status is None or status in _UNRUNNABLE:
            raise Refusal(
                Code.GATE_UNRUNNABLE,
                f"The command to verify with {_UNRUNNABLE[status]}.",
                "Mend the command and debrief again; nothing was recorded.",
                command=command,
                exit_status=status,
                output_tail=tail,
            )
        return Check(command, status, ended.digest, tail)
