"""What it takes to record which lines agents write, and to find them again."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.instants import Instant
from remit.domain.lines.digests import LineKey
from remit.domain.lines.edits import FileEdit
from remit.domain.lines.events import EditSite
from remit.domain.lines.history import BlamedFile, FileCommit
from remit.domain.runs.edited_files import NamedEdit

WrittenSince = Callable[[Mapping[str, Sequence[NamedEdit]] | None], list[FileEdit]]
"""It may be given, by path, the edits that a program named. It then tells only of those."""


class LineKeys(Protocol):
    """The home's secrets for digesting lines. They are kept outside the log, so that no export holds one."""

    def own(self) -> LineKey:
        """The key with which this home writes, made now if it has none."""

    def all(self) -> list[LineKey]:
        """Its own, and those that were copied from other homes."""


class LineCapture(Protocol):
    def site(self, checkout: Checkout, age_s: float = 0, margin_s: float = 0) -> EditSite:
        """Describe a worktree as it was when an edit began, `age_s` ago, or up to `margin_s` before that."""

    def is_untouched(self, worktree: str, path: str, since: Instant) -> bool:
        """Whether a file is known to have been neither written, made nor removed since a moment."""

    def remember(self, name: str, digests: Sequence[str]) -> None:
        """Keep a file's digests, from before a tool replaces it, for the hook that comes after."""

    def recall(self, name: str) -> list[str] | None: ...

    def committed(self, checkout: Checkout, path: str, site: EditSite) -> str | None:
        """A file's text in the last commit before an edit: empty if it had none, and None if it is no text."""

    def watch(self, checkout: Checkout, runner: str, snapshot: Callable[[], Snapshot]) -> WrittenSince:
        """Give what tells, later, which lines were written in a worktree since now. Git's bringing one is not that."""


class Blames(Protocol):
    """It writes nothing to a repository."""

    def blame(self, checkout: Checkout, path: str, commit: str | None) -> Callable[[], BlamedFile]:
        """Start on a file of the worktree, or of a commit, and give what waits for the result."""

    def history(self, checkout: Checkout, path: str, commit: str | None, since: int) -> Callable[[], list[FileCommit]]:
        """The same for the commits that changed it since a second, the newest first."""

    def former_paths(self, checkout: Checkout, path: str, since: Instant) -> list[str]:
        """The paths that a file has had since a moment, as far as git follows its renames, committed or not."""

    def has(self, checkout: Checkout, path: str, commit: str | None) -> bool:
        """Whether the worktree, or a commit, has a path."""

    def linked_file(self, checkout: Checkout, path: str) -> str:
        """The file of the worktree that a symlink leads to. Any other path stays as it is."""

    def commit(self, checkout: Checkout, revision: str) -> str | None: ...

    def commit_at(self, checkout: Checkout, moment: Instant) -> str | None:
        """The commit that a worktree had checked out at a moment, as far as git can tell, and never a later one."""

    def made_on(self, checkout: Checkout, branch: str) -> list[str]:
        """The commits that a branch's reflog shows were made on it."""
