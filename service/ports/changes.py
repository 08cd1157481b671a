"""What delegating and debriefing ask of a worktree."""

from collections.abc import Sequence
from typing import Protocol

from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.delegation.changes import Baseline, Observation
from remit.domain.delegation.grades import Check


class Changes(Protocol):
    """Reads what changed in a worktree. Only a command given to `verify` can write to the repository."""

    def snapshot(self, checkout: Checkout) -> Snapshot: ...

    def baseline(self, checkout: Checkout, fences: Sequence[str]) -> Baseline:
        """The worktree as it is now, with the fenced files that git ignores."""
        ...

    def since(self, checkout: Checkout, baseline: Baseline, fences: Sequence[str], mapped: Snapshot) -> Observation:
        """What has changed since a baseline, which may be another worktree's. `mapped` is what the packet saw."""
        ...

    def verify(self, checkout: Checkout, command: str) -> Check:
        """Run a shell command at the worktree's root. One that cannot run is refused, not failed."""
        ...
