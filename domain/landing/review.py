"""A candidate's merge and diff."""

from collections.abc import Collection, Iterable

from remit.domain.delegation.changes import ChangeStatus
from remit.domain.values import Value


class Merge(Value, frozen=True):
    """What merging a candidate would come to."""

    tree: str | None
    """None if there are conflicts, or nothing to merge."""
    conflicts: tuple[str, ...] = ()
    arrived: bool = False
    """The target or its upstream already holds the work, merged or squashed."""
    reverted: bool = False
    """It held the work, which was then reverted. `tree` brings it back."""
    upstream: str | None = None
    """The upstream's name, where only it holds the work, or the merge is onto its tip."""
    needs_pull: bool = False
    """The target has diverged from its upstream, and the candidate is entangled with the upstream's side."""
    resembled: bool = False
    """It conflicts with a commit that may be its squash, with some lines changed."""


class CommitFacts(Value, frozen=True):
    commit: str
    signed: bool
    origin: str
    """When it was first written, and its subject. A rebased copy has the same."""


class WrittenOn(Value, frozen=True):
    """On which branches a clone's commits were written, as far as its reflogs tell."""

    by_commit: dict[str, str]
    by_origin: dict[str, set[str]]

    def branch_of(self, commit: CommitFacts) -> str | None:
        """A rebase logs only its last copy. Each other one counts where its original was written, if that is clear."""
        branches = self.by_origin.get(commit.origin, set())
        return self.by_commit.get(commit.commit) or (min(branches) if len(branches) == 1 else None)

    def counts_as(self, commit: CommitFacts, other: CommitFacts) -> bool:
        """Whether a commit is the other, or a rebased copy of it. One that was amended is logged, and is new work."""
        return commit.commit == other.commit or (commit.origin == other.origin and commit.commit not in self.by_commit)


class FileDiff(Value, frozen=True):
    path: str
    status: ChangeStatus
    added: int | None
    """None, as `removed` is, for a binary file."""
    removed: int | None
    patch: str | None
    """Its hunks. None where they are too long to show."""
    modes: tuple[str, str] | None = None
    """Before and after, where the file is or was anything other than a plain one."""
    renamed_from: str | None = None

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.renamed_from, self.path) if self.renamed_from else (self.path,)


def repeats(earlier: Iterable[FileDiff], later: Iterable[FileDiff]) -> bool:
    """Whether a change makes most of an earlier one again, and so is not other work in the same files."""
    made = _changed_lines(earlier)
    return 2 * len(made & _changed_lines(later)) > len(made)


def _changed_lines(files: Iterable[FileDiff]) -> set[tuple[str, str]]:
    """Give each file's new lines or, if it has none, its removed ones. Any other rewrite removes the same lines."""
    found = set()
    for file in files:
        sign = "+" if file.added else "-"
        found |= {(file.path, x) for x in (file.patch or "").split("\n") if x.startswith(sign) and x[1:].strip()}
    return found


def shared_conflicts(conflicts: Collection[str], one: Iterable[str], other: Iterable[str]) -> tuple[str, ...]:
    """Name a conflict between two candidates by files that both changed. git names a renamed one by its new path."""
    shared = set(one) & set(other)
    return tuple(sorted(shared.intersection(conflicts) or shared)) if conflicts else ()
