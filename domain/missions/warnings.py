"""What the owner should know of a candidate that its green gate does not say."""

from collections.abc import Iterable
from enum import StrEnum

from remit.domain.limits import MAX_NAMED_PATHS, clip
from remit.domain.values import Value

MAX_PATH_BYTES = 300
MAX_TEXT_CHARACTERS = 2_000


class WarningKind(StrEnum):
    SECRET_COMMITTED = "secret_committed"
    BULK_COMMITTED = "bulk_committed"
    """Installed packages, a virtual environment, or huge output."""
    CONFLICT_MARKERS = "conflict_markers"
    PRE_COMMIT_REFUSED = "pre_commit_refused"
    PRE_COMMIT_UNDECIDED = "pre_commit_undecided"
    PRE_COMMIT_CHANGED = "pre_commit_changed"
    SECRET_LEFT_OUT = "secret_left_out"
    EDIT_LEFT_OUT = "edit_left_out"
    """As the last, of a file whose earlier changes the branch holds."""
    BULK_LEFT_OUT = "bulk_left_out"
    IGNORED_LEFT_OUT = "ignored_left_out"
    REPOSITORY_LEFT_OUT = "repository_left_out"
    SUBMODULE_LEFT_OUT = "submodule_left_out"
    SUBMODULE_COMMIT = "submodule_commit"
    COMMITS_ASIDE = "commits_aside"
    FILES_BESIDE = "files_beside"
    STASH_TAKEN = "stash_taken"
    STASH_LEFT = "stash_left"
    TARGET_CHANGED = "target_changed"
    CHECKOUT_CHANGED = "checkout_changed"
    FLAKY = "flaky"
    CAME_BACK_UNCHANGED = "came_back_unchanged"
    # These are read from git when a candidate is shown or landed.
    CONFLICT = "conflict"
    NEWER_COMMITS = "newer_commits"
    REJECTED_WORK = "rejected_work"
    REVERTED = "reverted"
    LANDING_UNDONE = "landing_undone"
    TARGET_DIVERGED = "target_diverged"
    NEEDS_PULL = "needs_pull"
    UNSIGNED = "unsigned"
    COMMIT_GONE = "commit_gone"
    UNREADABLE = "unreadable"


class CandidateWarning(Value, frozen=True):
    kind: WarningKind
    paths: tuple[str, ...] = ()
    """The first few. A folder ends in a slash."""
    more: int = 0
    """How many paths are not named."""
    text: str = ""

    @property
    def headline(self) -> str:
        return _HEADLINES[self.kind]

    @property
    def is_grave(self) -> bool:
        """Whether the candidate cannot land as it is, or hardly ever should."""
        return self.kind in _GRAVE

    @property
    def is_note(self) -> bool:
        """Whether it is most often the owner's own doing, and so is shown without alarm."""
        return self.kind is WarningKind.CHECKOUT_CHANGED

    @property
    def is_about_target(self) -> bool:
        """Whether it is the same for all of a brain's candidates, so that a list of them says it once."""
        return self.kind is WarningKind.TARGET_DIVERGED


_GRAVE = {
    WarningKind.SECRET_COMMITTED,
    WarningKind.CONFLICT_MARKERS,
    WarningKind.PRE_COMMIT_REFUSED,
    WarningKind.CONFLICT,
    WarningKind.NEEDS_PULL,
    WarningKind.COMMIT_GONE,
    WarningKind.UNREADABLE,
}
_HEADLINES = {
    WarningKind.SECRET_COMMITTED: "Its commits hold what looks like a secret",
    WarningKind.BULK_COMMITTED: "Its commits hold installed packages, a cache, build output or a huge file",
    WarningKind.CONFLICT_MARKERS: "It adds conflict markers",
    WarningKind.PRE_COMMIT_REFUSED: "The repository's pre-commit hook refuses it",
    WarningKind.PRE_COMMIT_UNDECIDED: "The repository's pre-commit hook gave no verdict on it",
    WarningKind.PRE_COMMIT_CHANGED: "The repository's pre-commit hook changed while the runner worked",
    WarningKind.SECRET_LEFT_OUT: "Left out of the commit, as it looks like a secret",
    WarningKind.EDIT_LEFT_OUT: "The runner's last changes to these were left out, as they add what looks like a secret",
    WarningKind.BULK_LEFT_OUT: "Left out of the commit, as installed packages, a cache, build output or a huge file",
    WarningKind.IGNORED_LEFT_OUT: "Left out of the commit, as git ignores it",
    WarningKind.REPOSITORY_LEFT_OUT: "Left out of the commit, as a repository of its own",
    WarningKind.SUBMODULE_LEFT_OUT: "Left out of the commit, as work inside a submodule",
    WarningKind.SUBMODULE_COMMIT: "The runner committed inside a submodule, which must be pushed before the target is",
    WarningKind.COMMITS_ASIDE: "The runner made commits that are not on the mission's branch",
    WarningKind.FILES_BESIDE: "The runner wrote beside its worktree, and that was moved to",
    WarningKind.STASH_TAKEN: "The runner took from the owner's stash, so its work may hold the owner's changes",
    WarningKind.STASH_LEFT: "The runner left work in the stash",
    WarningKind.TARGET_CHANGED: "The runner committed on the target itself",
    WarningKind.CHECKOUT_CHANGED: "The primary checkout changed while the runner worked",
    WarningKind.FLAKY: "The gate is flaky",
    WarningKind.CAME_BACK_UNCHANGED: "It was sent back, and has come back unchanged",
    WarningKind.CONFLICT: "It conflicts with the target",
    WarningKind.NEWER_COMMITS: "Its branch has newer commits, which are not part of it",
    WarningKind.REJECTED_WORK: "It carries commits of a rejected mission",
    WarningKind.REVERTED: "This work was merged once, and then reverted",
    WarningKind.LANDING_UNDONE: "The target no longer holds this work",
    WarningKind.TARGET_DIVERGED: "The target has diverged from its upstream",
    WarningKind.NEEDS_PULL: "It depends on commits that only the upstream has",
    WarningKind.UNSIGNED: "The repository asks for signed commits",
    WarningKind.COMMIT_GONE: "It can be neither read nor landed",
    WarningKind.UNREADABLE: "Its diff cannot be read",
}


def warning(kind: WarningKind, paths: Iterable[str] = (), text: str = "") -> CandidateWarning:
    """Make a warning of bounded size. Of a long text the end is kept, which is where a program says what failed."""
    found = sorted(set(paths))
    named = tuple(
        path if len(path) <= MAX_PATH_BYTES else clip(path, MAX_PATH_BYTES) for path in found[:MAX_NAMED_PATHS]
    )
    return CandidateWarning(kind, named, len(found) - len(named), text.strip()[-MAX_TEXT_CHARACTERS:])


def described(warned: CandidateWarning) -> str:
    """Say a warning in plain text, the same to the owner and to an agent."""
    more = f" and {warned.more:,} more" if warned.more else ""
    paths = f": {', '.join(warned.paths)}{more}" if warned.paths else ""
    return f"{warned.headline}{paths}. {warned.text}".rstrip()
