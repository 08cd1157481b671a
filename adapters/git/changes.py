"""The `Changes` port, on real worktrees."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from remit.adapters.git.baselines import measure
from remit.adapters.git.content_ids import ContentIds
from remit.adapters.git.fences import Fences
from remit.adapters.git.kept_baselines import KeptBaselines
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
        self._kept = KeptBaselines(scratch_dir)

    def snapshot(self, checkout: Checkout) -> Snapshot:
        ids = ContentIds(checkout.root, self._scratch_dir)
        status = read_status(checkout, self._scratch_dir, ids.of)
        ids.save()
        return status.snapshot

    def baseline(self, checkout: Checkout, fences: Sequence[str]) -> Baseline:
        return self.snapshot_and_baseline(checkout, fences)[1]

    def snapshot_and_baseline(self, checkout: Checkout, fences: Sequence[str]) -> tuple[Snapshot, Baseline]:
        whole = measure(checkout, self._scratch_dir, Fences(tuple(fences)))
        return whole.snapshot, self._kept.shorten(whole)

    def since(self, checkout: Checkout, baseline: Baseline, fences: Sequence[str], mapped: Snapshot) -> Observation:
        from remit.adapters.git.nested_changes import observe  # Delegating does not need it.

        fenced, whole = Fences(tuple(fences)), self._kept.restore(baseline)
        mapped = whole.snapshot if mapped == baseline.snapshot else self._kept.restore_snapshot(mapped)
        return observe(checkout, self._scratch_dir, fenced, whole, measure(checkout, self._scratch_dir, fenced), mapped)

    def written_since(self, root: str, paths: Iterable[str], baseline: Baseline) -> list[str]:
        from remit.adapters.git.file_times import untouched_since

        there = (path for path in paths if os.path.lexists(os.path.join(root, path)))
        return [path for path in there if not untouched_since(root, path, baseline.taken)]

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
