"""Keeping the file lists of a large baseline in the home, so that its event stays small. Only a debrief needs them."""

from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec.structs import replace

from remit.adapters.git import scratch_files
from remit.domain.checkouts import Snapshot
from remit.domain.delegation.changes import Baseline
from remit.domain.limits import first_within

MAX_LOGGED_BYTES = 8_000


class KeptBaselines:
    def __init__(self, scratch_dir: Path) -> None:
        self._folder = scratch_dir / "baselines"

    def shorten(self, whole: Baseline) -> Baseline:
        """A baseline for the log. A long one names the file that holds it, which equal baselines share."""
        scratch_files.prune(self._folder)
        content = msgspec.json.encode(replace(whole, taken=0))
        if len(content) <= MAX_LOGGED_BYTES:
            return whole
        name = sha256(content).hexdigest()[:32]
        if scratch_files.read(self._folder / name) != content:
            scratch_files.write(self._folder / name, content)
        # Should the file be lost, times tell which files were written since, but not which were already deleted.
        snapshot = whole.snapshot
        deleted = first_within((path for path, blob in snapshot.dirty.items() if blob is None), MAX_LOGGED_BYTES // 2)
        short = replace(snapshot, dirty=dict.fromkeys(deleted), kept=name)
        return Baseline(whole.root, whole.git_dir, short, {}, whole.stash, taken=whole.taken, branch=whole.branch)

    def restore(self, baseline: Baseline) -> Baseline:
        """The whole baseline. If its file is lost it is given as it is, and its snapshot still names the file."""
        whole = self._read(baseline.snapshot)
        return replace(whole, taken=baseline.taken) if whole else baseline

    def restore_snapshot(self, snapshot: Snapshot) -> Snapshot:
        whole = self._read(snapshot)
        return whole.snapshot if whole else snapshot

    def _read(self, snapshot: Snapshot) -> Baseline | None:
        # The name comes from the log, which may have been imported.
        content = (
            scratch_files.read(self._folder / snapshot.kept) if snapshot.kept and snapshot.kept.isalnum() else None
        )
        return msgspec.json.decode(content, type=Baseline) if content else None
