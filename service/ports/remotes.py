"""The only ports that reach the network: the owner's own `git` and `gh`."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from remit.domain.instants import Instant
from remit.domain.missions.letters import Work
from remit.domain.missions.warnings import CandidateWarning
from remit.domain.pushes.decide import OutgoingCommit
from remit.domain.pushes.events import Push
from remit.domain.pushes.forges import ForgeRepository
from remit.domain.pushes.remotes import Remote, RemoteBranch
from remit.service.ports.processes import Stop


class ChangedHook(NamedTuple):
    """The files of the checkout's pre-push hook that a candidate has changed."""

    paths: tuple[str, ...]
    owners: str
    """The commit that has the owner's own versions of them."""


class Remotes(Protocol):
    """Only `fetch`, `lacking` and `push` connect to anything. None asks for a password, and each has a time limit."""

    def names(self, root: str) -> list[str]: ...

    def all(self, root: str) -> list[Remote]: ...

    def upstream(self, root: str, target: str) -> RemoteBranch | None:
        """The branch that the target tracks, or else its twin in `origin` or in the only remote."""

    def chosen_for_pushes(self, root: str, branches: Sequence[str]) -> str | None:
        """The `pushRemote` of the first of these branches that has one, or else `remote.pushDefault`."""

    def outgoing(self, root: str, clones: Sequence[str], tips: Sequence[str], held: str | None) -> list[OutgoingCommit]:
        """The commits of `tips` that `held` lacks, the newest first. It stops at one more than a push may have."""

    def last_of(self, root: str, commits: Sequence[str]) -> str:
        """Of commits on one line, the one that holds the others."""

    def warnings(self, clones: Sequence[str], base: str | None, commit: str) -> list[CandidateWarning]:
        """What the commits after `base`, or all that `commit` has, hold that should not be published."""

    def fetch(self, root: str, target: str, stop: Stop | None = None) -> bool:
        """Bring the target's upstream up to date, and say whether it has moved. No other ref does."""

    def next_fetch(self, brain_id: str) -> Instant | None:
        """When the sweep may fetch again on this host. It changes every minute, so it is kept beside the log."""

    def put_off_fetch(self, brain_id: str, until: Instant) -> None: ...

    def lacking(self, root: str, remote: str, branch: str, commit: str, stop: Stop | None = None) -> list[str]:
        """Ask the remote which of a commit's ancestors its `branch` lacks. No ref moves."""

    def hook_files(self, root: str) -> set[str]:
        """The paths in the checkout that make up its pre-push hook, or would if they were there."""

    def changed_hook(self, root: str, target: str, held: str | None, candidates: Sequence[Work]) -> ChangedHook | None:
        """What of the pre-push hook the checkout has from a branch, a landing since `held`, or these candidates."""

    def restore_hook(self, root: str, tree: str, hook: ChangedHook) -> None:
        """Put the owner's version of the hook into the scratch worktree `tree`, and leave its other files."""

    def push(self, root: str, push: Push, commit: str, hook_tree: str | None = None, stop: Stop | None = None) -> str:
        """Move one branch of a remote forwards to `commit`, and give what the remote said.

        The owner's pre-push hook runs: as the checkout has it, or as the worktree `hook_tree` does.
        """


class OpenRequest(NamedTuple):
    link: str
    existed: bool


class Forge(Protocol):
    def why_not(self, repository: ForgeRepository) -> str | None:
        """Say why `gh` cannot open a request there, if that is known without connecting."""

    def open_request(
        self, into: ForgeRepository, base: str, head: str, title: str, body: str, stop: Stop | None = None
    ) -> OpenRequest:
        """Open a pull request, or find the one that `head` has."""

    def comment(self, link: str, text: str, stop: Stop | None = None) -> None: ...
