"""What following missions' branches asks of git."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from remit.domain.instants import Instant
from remit.domain.landing.upstream import TargetTips
from remit.domain.missions.branches import CommitRange, DescribedCommit
from remit.domain.missions.reflogs import RefMove
from remit.domain.missions.reverts import Revert


class BranchHead(NamedTuple):
    commit: str
    worktree: str | None
    """Where it is checked out."""


class CloneReader(Protocol):
    """One look at one clone. It writes nothing there, and reads its refs and each reflog at most once."""

    @property
    def heads(self) -> Mapping[str, BranchHead]:
        """Every branch, by name."""

    @property
    def dropped(self) -> list[DescribedCommit]:
        """The latest few hundred commits that no ref or reflog leads to any more, and that git has not pruned yet."""

    def moves(self, ref: str) -> list[RefMove]:
        """A ref's reflog."""

    def head_moves(self) -> list[list[RefMove]]:
        """The reflog of each worktree's head."""

    def remote_copies(self, branch: str) -> list[str]:
        """The tips of the fetched branches that have this name."""

    def span(self, revision: str, before: Sequence[str]) -> CommitRange | None:
        """The commits that `revision` has and none of `before` has. None if there are none, or it was pruned."""

    def holds(self, tip: str, commit: str) -> bool:
        """Whether `commit` is `tip` or comes before it."""

    def commits(self, tips: Sequence[str], before: Sequence[str]) -> list[DescribedCommit]:
        """The latest few hundred that any of `tips` has and none of `before` has, oldest first."""

    def committed_since(self, tip: str, since: Instant) -> list[DescribedCommit]:
        """The latest few hundred of its commits that were made after a moment, oldest first."""

    def message_lines(self, holding: str) -> list[str]:
        """For each commit of any branch, fetched ones too, the lines of its message's body that hold a text."""

    def described(self, commits: Sequence[str]) -> list[DescribedCommit]:
        """These commits in this order, but for those that were pruned."""

    def paths(self, steps: Sequence[tuple[str | None, str]]) -> dict[str, set[str]]:
        """By commit, the paths in which it differs from the one that is given before it, or else from its parent."""

    def merged_into(self, tips: TargetTips, commit: str, base: str | None, source: str) -> str | None:
        """Name the target, or else its upstream, if it holds the work from `base` to `commit`.

        It may have been merged, squashed or rebased, and was not reverted. `source` is the git directory that has it.
        """

    def is_resembled(self, tips: TargetTips, commit: str, base: str | None, source: str) -> bool:
        """Whether either lacks that work, but has a commit that may be a squash of it with some lines changed."""

    def reverts(self, tips: Sequence[str], since: Instant) -> list[Revert]:
        """The commits that `git revert` made in these histories since then, newest first."""

    def change_ids(self, steps: Sequence[tuple[str, str]]) -> dict[tuple[str, str], str]:
        """For each pair of an old and a new commit, an id that the same change has anywhere. None for no change."""

    def dirty(self, branches: Sequence[str], *, thorough: bool) -> set[str]:
        """Those whose worktree has uncommitted changes. Unless it is `thorough`, a few of very many are read."""

    def remember(self) -> None:
        """Keep the answers that were slow to get, for the next look."""


class Branches(Protocol):
    def reader(self, root: str, common_dir: str) -> CloneReader: ...
