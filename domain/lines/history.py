"""What git shows of a file, and what that rules out about an edit."""

from collections.abc import Sequence

from remit.domain.lines.events import EditSite
from remit.domain.values import Value


class DatedCommit(Value, frozen=True):
    commit: str
    authored: int
    """In seconds. A rebase or a cherry-pick keeps this, and renews the other."""
    committed: int

    def is_older_than(self, site: EditSite) -> bool:
        """Whether it existed before an edit began, so that it holds none of the edit's lines."""
        return self.committed < site.git_time or self.commit in site.commits

    def was_begun_before(self, site: EditSite) -> bool:
        """Whether it, or the commit that it was rebased or amended from, is older than an edit."""
        return self.authored < site.git_time or self.commit in site.commits


class BlamedFile(Value, frozen=True):
    lines: Sequence[str]
    commits: Sequence[DatedCommit | None]
    """For each line, the commit that `git blame` gives it. None while it is uncommitted."""
    paths: Sequence[str]
    """Its path, and those that git knows it to have had."""
    worktree: str
    is_merging: bool = False
    """A merge, a squash or a cherry-pick is yet to be committed, so uncommitted lines may come from elsewhere."""
    renamed_from: str | None = None
    """The path that it has in the last commit, if it has been renamed since."""

    @property
    def commit_ids(self) -> list[str | None]:
        return [each.commit if each else None for each in self.commits]


class Removal(Value, frozen=True):
    """A commit took this line out from between these two, and did not put it back elsewhere."""

    above: str
    line: str
    below: str


class FileCommit(Value, frozen=True):
    dated: DatedCommit
    removals: Sequence[Removal]
