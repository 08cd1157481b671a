"""The ports that a run needs: runners' files, programs and worktrees."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from remit.domain.attempts.leftovers import Leftovers
from remit.domain.gates import Gate
from remit.domain.missions.pre_commit import PreCommitHook
from remit.domain.missions.warnings import CandidateWarning
from remit.domain.processes import Exited, Process
from remit.domain.runners.events import Runner
from remit.domain.runners.spec import Spec
from remit.domain.values import Value
from remit.service.ports.processes import Stop


class SpecFile(Value, frozen=True):
    path: str
    digest: str
    spec: Spec


class RunnerFault(Value, frozen=True):
    """Why a trusted runner will not work as the manual says."""

    message: str
    next_move: str


class Specs(Protocol):
    def digest(self, path: str) -> str | None:
        """Hash the file's bytes, which are not parsed. None if it cannot be read."""
        ...

    def read(self, cwd: str, path: str) -> SpecFile: ...

    def preset(self, kind: str, name: str, brain: str, gate: str | None) -> str:
        """Write a preset under the home, unless it is there, and give its path."""
        ...

    def update_preset(self, runner: Runner) -> bool:
        """Add to a preset's file what an earlier Remit left out. False if that is nothing, or the file has changed."""
        ...

    def faults(self, runner: Runner) -> list[RunnerFault]:
        """Try the runner's sandbox on this machine, and see whether it is an outdated preset."""
        ...


class Workplace(Value, frozen=True):
    """Where a program runs."""

    folder: str
    variables: dict[str, str] | None = None
    """None for the caller's own environment."""
    included: tuple[str, ...] = ()
    """The ignored files that were copied in, whose secrets are masked in what it prints."""


class Launch(Value, frozen=True):
    runner: Runner
    command: tuple[str, ...]
    place: Workplace
    stdin: str
    log: str
    budget_usd: float = 0.0
    run_id: str | None = None
    """Given only to a call that may hand off."""
    agent: str | None = None
    """Given only to the agent itself, which alone gets the runner's secrets."""


class Programs(Protocol):
    def run(self, launch: Launch, stop: Stop) -> Exited:
        """Run a program to its end. An agent with no secret or no sound sandbox is refused its start."""
        ...

    def start_worker(self, attempt_id: str, log: str, *, for_agent: bool = False) -> Process | None:
        """Start a process that outlives this one, and carries the attempt out. None if it has ended already.

        `for_agent` marks its environment as an agent's, since that of a hook or an MCP server need not show it.
        """
        ...

    def crons_variables(self) -> dict[str, str]:
        """The bare environment that an agent has when cron starts the sweep."""
        ...

    def tidy(self) -> None:
        """Remove the packet files of runs whose process has died."""

    def this_process(self) -> Process: ...

    def clock(self) -> float:
        """Seconds awake, for a caller that asks several times a second."""
        ...

    def sleep(self, seconds: float) -> None: ...

    def note(self, log: str, line: str) -> None:
        """Add a line of Remit's own to a log."""
        ...

    def log_size(self, log: str) -> int:
        """A number that changes when the log does."""
        ...

    def read_log(self, log: str, more: Callable[[], bool]) -> Iterator[str]:
        """What is kept of a log, and then what is added to it for as long as `more` says so."""
        ...


class Workspaces(Protocol):
    """Worktrees in which runners work, each known by a name."""

    def folder(self, name: str) -> str: ...

    def open(self, name: str, root: str, branch: str, start: str, gate: Gate, stop: Stop) -> Workplace:
        """Make a worktree on `branch`, which begins at `start` if it is new, and run the set-up."""
        ...

    def start_of(self, name: str) -> str:
        """The commit that it was opened at."""
        ...

    def commit(self, name: str, author: str, message: str) -> str:
        """Put the agent's work on its branch, and give the commit. An unfinished merge is `merge_conflict`."""
        ...

    def left_out(self, name: str) -> list[CandidateWarning]:
        """What is there, and stays out of its commits."""
        ...

    def begin_merge(self, name: str, commit: str) -> list[str]:
        """Merge `commit` in without committing, and give the paths in conflict, which the agent is to resolve."""
        ...

    def take_up(self, name: str, earlier: str) -> list[str]:
        """Bring in what the kept worktree `earlier` had resolved of the same merge, and give the conflicts that remain.

        That worktree is removed if nothing of it is left out.
        """
        ...

    def adopt(self, name: str, commit: str, author: str, *, replacing: bool) -> bool:
        """Merge `commit` in, or take its tree and keep both histories. False, with nothing changed, on a conflict."""
        ...

    def close(self, name: str, root: str, author: str, target: str | None = None) -> Leftovers:
        """Commit what is left, keep what its branch cannot hold, repair the stash, and remove it."""
        ...

    def free_branch(self, name: str) -> None:
        """Detach a worktree that closing had to keep, so that another can have its branch."""
        ...

    def kept(self) -> list[str]:
        """List the folders and worktrees that closing has kept, and that the owner has not deleted."""
        ...

    def reading(self, root: str, commit: str, target: str | None) -> AbstractContextManager[Workplace]:
        """Check a commit out in a throw-away worktree. `target` is the brain's, if it is not the default branch."""
        ...

    def join(self, root: str, branch: str, tip: str, work: str, message: str) -> bool:
        """Have a branch that is new, or is at `work`, hold both commits. False, with nothing changed, on a conflict."""
        ...

    def committed_warnings(self, root: str, base: str, commit: str) -> list[CandidateWarning]:
        """What the commits after `base` hold that a careful person would not have committed."""
        ...

    def pre_commit(self, root: str, folder: str | None = None) -> PreCommitHook | None:
        """The hook that a commit at `root` would run, or the one in `folder`."""
        ...

    def drop_branch(self, root: str, branch: str, kept_by: str) -> None:
        """Delete a branch of Remit's own, if every commit on it is in `kept_by`."""
        ...

    def paths(self, root: str, commit: str) -> list[str]: ...

    def variant(self, root: str, base: str, files: Mapping[str, bytes]) -> str:
        """Make a commit on no branch: `base` with other content in these files."""
        ...

    def mixture(self, root: str, base: str, commit: str, paths: Sequence[str]) -> str:
        """Make a commit on no branch: `base` with these paths as `commit` has them."""
        ...

    def diff(self, root: str, base: str, commit: str) -> str:
        """The first megabyte of the patch between two commits."""
        ...
