"""The `Changes` port, on real worktrees."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from remit.adapters.git.content_ids import ContentIds
from remit.adapters.git.fences import Fences
from remit.adapters.git.kept_baselines import KeptBaselines
from remit.adapters.git.snapshots import read_status
from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.delegation.changes import Baseline, CommittedElsewhere, Observation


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
        from remit.adapters.git.baselines import measure  # The tray takes only snapshots.

        whole = measure(checkout, self._scratch_dir, Fences(tuple(fences)))
        return whole.snapshot, self._kept.shorten(whole)

    def since(self, checkout: Checkout, baseline: Baseline, fences: Sequence[str], mapped: Snapshot) -> Observation:
        from remit.adapters.git.baselines import measure
        from remit.adapters.git.nested_changes import observe  # Delegating does not need it.

        fenced, whole = Fences(tuple(fences)), self._kept.restore(baseline)
        mapped = whole.snapshot if mapped == baseline.snapshot else self._kept.restore_snapshot(mapped)
        return observe(checkout, self._scratch_dir, fenced, whole, measure(checkout, self._scratch_dir, fenced), mapped)

    def fenced_elsewhere(
        self, checkout: Checkout, baseline: Baseline, fences: Sequence[str]
    ) -> list[CommittedElsewhere]:
        from remit.adapters.git.other_worktrees import fenced_commits

        return list(fenced_commits(checkout, Fences(tuple(fences)), baseline.taken)) if fences else []

    def text_at(self, root: str, commit: str, path: str) -> str | None:
        from remit.adapters.git import program

        content = program.file_at(root, commit, path)
        return None if content is None else content.decode(errors="replace")

    def written_since(self, root: str, paths: Iterable[str], baseline: Baseline) -> list[str]:
        from remit.adapters.git.differences import untouched_since

        there = (path for path in paths if os.path.lexists(os.path.join(root, path)))
        return [path for path in there if not untouched_since(root, path, baseline.taken)]
