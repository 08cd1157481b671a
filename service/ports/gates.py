"""Running a gate."""

from typing import Protocol

from remit.domain.gates import Gate, GateRun


class Gates(Protocol):
    def run(self, root: str, commit: str, gate: Gate) -> GateRun:
        """Run it on `commit` of the repository at `root`, in a throw-away worktree with an environment of its own."""
        ...
