"""Running a gate."""

from collections.abc import Callable
from typing import Protocol

from remit.domain.gates import Gate, GateRun


class Gates(Protocol):
    def run(self, root: str, commit: str, gate: Gate, stop: Callable[[], bool] | None = None) -> GateRun:
        """Run it on `commit` of the repository at `root`, in a throw-away worktree with an environment of its own.

        Once `stop` says so, it is ended, and is unrunnable.
        """
