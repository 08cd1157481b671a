"""The `Changes` port, on real worktrees."""

import time
from collections.abc import Sequence
from pathlib import Path

from remit.adapters.git import reflogs
from remit.adapters.git.guarded import guarded_files
from remit.adapters.git.snapshots import read_status, snapshot
from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.delegation.changes import Baseline, Observation
from remit.domain.delegation.grades import Check


class GitChanges:
    def __init__(self, scratch_dir: Path) -> None:
        self._scratch_dir = scratch_dir

    def snapshot(self, checkout: Checkout) -> Snapshot:
        return snapshot(checkout, self._scratch_dir)

    def baseline(self, checkout: Checkout, fences: Sequence[str]) -> Baseline:
        taken = time.clock_gettime(time.CLOCK_REALTIME)
        now, ignored = read_status(checkout, self._scratch_dir, ignored=bool(fences))
        guarded = guarded_files(checkout.root, ignored, fences)
        return Baseline(checkout.root, checkout.git_dir, now, guarded, reflogs.newest_stash(checkout), taken)

    def since(self, checkout: Checkout, baseline: Baseline, fences: Sequence[str], mapped: Snapshot) -> Observation:
        from remit.adapters.git.attribution import attribute  # Delegating does not need it.

        return attribute(checkout, self._scratch_dir, baseline, self.baseline(checkout, fences), mapped)

    def verify(self, checkout: Checkout, command: str) -> Check:
        from remit.adapters.git.verification import run_check

        return run_check(checkout.root, command)
