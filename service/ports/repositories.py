"""What Remit reads from a repository and its worktrees, and how it runs a gate there."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Protocol

from remit.domain.brains.events import Clone
from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.delegation.changes import Baseline, CommittedElsewhere, Observation
from remit.domain.gates import Gate, GateRun
from remit.domain.landing.upstream import TargetTips


class Places(Protocol):
    """Answers from the file system alone, quickly enough for a hook."""

    def locate(self, directory: str) -> Checkout | None:
        """The worktree that holds `directory`, which need not exist yet."""

    def clone(self, checkout: Checkout) -> Clone: ...

    def tip(self, common_dir: str, branch: str) -> str | None:
        """The commit at which a clone's branch stands. None if it has no such branch, or only git could tell."""

    def branch_names(self, checkout: Checkout) -> list[str]:
        """The checked-out branch's name, after those that it had before and no branch has now. Empty if detached."""

    def clones_here(self, clones: Iterable[Clone]) -> list[Clone]:
        """Pick the clones that are on this host, and still in their folders."""

    def is_there(self, clone: Clone) -> bool:
        """Whether this very clone is still in its folder."""

    def written_origin(self, clone: Clone) -> str | None:
        """The URL of `origin` as the clone's own configuration file spells it."""

    def exists(self, path: str) -> bool: ...

    def names(self, folder: str) -> list[str]:
        """What a folder holds; nothing if there is no such folder."""

    def read(self, root: str, path: str) -> str | None:
        """The text of a small file in the worktree."""

    def source(self, root: str, path: str) -> str | None:
        """The text of a file of code, with its own line ends. None if it is huge, or a symlink leads to it."""

    def digest(self, root: str, path: str) -> str | None:
        """A hash of a file's content, if the worktree itself holds such a file."""

    def repository_path(self, checkout: Checkout, cwd: str, typed: str) -> str:
        """A path or pattern as a person typed it in `cwd`, relative to the root. One outside it is refused."""


class Repositories(Protocol):
    def origin(self, checkout: Checkout) -> str | None:
        """The URL of `origin`, or its absolute path if it is a local one."""

    def commit(self, root: str, revision: str = "HEAD") -> str | None:
        """The commit that `revision` names, if there is one."""

    def files(self, checkout: Checkout) -> list[str]:
        """Tracked and untracked paths, and no ignored ones."""

    def default_branch(self, root: str) -> str | None: ...

    def tree(self, root: str, commit: str) -> str: ...

    def branches(self, root: str) -> dict[str, str]:
        """By name, each branch's commit. There are none where the repository has gone."""

    def wants_signatures(self, root: str) -> bool: ...

    def target_tips(self, root: str, branch: str) -> TargetTips:
        """A branch and its upstream, as last fetched."""

    def fork_point(self, root: str, branch: str, commit: str) -> str | None:
        """Where `commit` left `branch` and its fetched upstream, so that what follows is its own work."""

    def shared_base(self, root: str, commit: str, others: Sequence[str]) -> str | None:
        """A commit with all that `commit` has from any of the others. If its history has none, one is made."""

    def commits(self, root: str, base: str, commit: str) -> list[str]:
        """Those that `commit` has and `base` lacks."""

    def worktree_of(self, root: str, branch: str) -> str | None:
        """The folder in which a branch is checked out."""

    def commits_made_on(self, root: str, branch: str) -> list[str]:
        """Those that its reflog shows were committed on it, and not merged or pulled, oldest first."""

    def previous_branch(self, root: str, branch: str) -> str | None:
        """The branch that the worktree had before it switched to `branch`, or before that was renamed."""

    def changed_paths(self, root: str, base: str, commit: str) -> list[str]: ...


class Changes(Protocol):
    """Reads what changed in a worktree, without writing to the repository."""

    def snapshot(self, checkout: Checkout) -> Snapshot: ...

    def baseline(self, checkout: Checkout, fences: Sequence[str]) -> Baseline:
        """The worktree as it is now, with the fenced files that git ignores. It is small enough for an event."""

    def snapshot_and_baseline(self, checkout: Checkout, fences: Sequence[str]) -> tuple[Snapshot, Baseline]:
        """Both, from one reading. A baseline's own snapshot need not list every dirty file."""

    def fenced_elsewhere(
        self, checkout: Checkout, baseline: Baseline, fences: Sequence[str]
    ) -> list[CommittedElsewhere]:
        """The fenced files that were committed in other worktrees which were made since a baseline."""

    def text_at(self, root: str, commit: str, path: str) -> str | None:
        """A file's text in a commit, if this clone has it."""

    def written_since(self, root: str, paths: Iterable[str], baseline: Baseline) -> list[str]:
        """Those of the files that were written after a baseline was taken, which may be another worktree's."""

    def since(self, checkout: Checkout, baseline: Baseline, fences: Sequence[str], mapped: Snapshot) -> Observation:
        """What has changed since a baseline, which may be another worktree's. `mapped` is what the packet saw."""


class Gates(Protocol):
    def run(
        self,
        root: str,
        commit: str,
        gate: Gate,
        stop: Callable[[], bool] | None = None,
        *,
        uncommitted: bool = False,
        ignored: bool = False,
    ) -> GateRun:
        """Run it on `commit` of the repository at `root`, in a throw-away worktree. Call it through `prove`.

        Its result is what its own output says. Once `stop` says so, it is interrupted.
        `uncommitted` brings along the edits at `root`, and `ignored` its ignored files.
        """

    def offered(self) -> Mapping[str, str]:
        """This process's environment."""

    def conditions(self, gate: Gate) -> str:
        """What a run from this process would have as its `conditions`."""
