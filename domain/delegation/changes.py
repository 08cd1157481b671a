"""What changed in a worktree, and the moment against which that is measured."""

from collections.abc import Iterator, Mapping
from enum import StrEnum

from msgspec import field

from remit.domain.checkouts import Snapshot
from remit.domain.limits import clip
from remit.domain.values import Checked, Value


class ChangeStatus(StrEnum):
    """How a path changed. A rename is one deletion and one addition, so that each is classed."""

    ADDED = "added"
    MODIFIED = "modified"
    DELETED = "deleted"
    TOUCHED = "touched"
    """Named by the grader, who did not say how it changed."""


class Change(Checked, frozen=True):
    """One changed path, from the repository's root, and how it changed."""

    path: str
    status: ChangeStatus


class Obstacle(StrEnum):
    """Why Remit could not look into a folder."""

    UNREADABLE = "unreadable"
    TOO_MANY_FILES = "too_many_files"
    TOO_MANY_REPOSITORIES = "too_many_repositories"


class RepositoryBaseline(Value, frozen=True, omit_defaults=True):
    """One repository as an agent found it. Its paths are from its own root."""

    root: str
    git_dir: str
    snapshot: Snapshot
    guarded: dict[str, str]
    """The content ids of files that git's status omits, such as fenced ones that it ignores."""
    stash: str | None
    """The newest stash. Popping one leaves no other trace."""
    unread: dict[str, Obstacle] = field(default_factory=dict)
    fenced: tuple[str, ...] = ()
    """Of a nested repository, the first of its fenced files, which nothing could name once it is deleted."""
    ignored: bool = False
    """Whether it lies in a folder that git ignores."""


class Baseline(RepositoryBaseline, frozen=True, kw_only=True):
    """A worktree as an agent found it."""

    taken: float
    """Seconds since the epoch on the clock that dates files, which need not be the log's."""
    nested: dict[str, RepositoryBaseline] = field(default_factory=dict)
    """The submodules and other repositories inside it, at any depth."""
    branch: str | None = None

    @property
    def all_unread(self) -> dict[str, Obstacle]:
        inner = {f"{path}/{name}": why for path, each in self.nested.items() for name, why in each.unread.items()}
        return self.unread | inner


class Observation(Value, frozen=True):
    """What git can tell of a worktree since its baseline."""

    changes: tuple[Change, ...]
    """The agent's."""
    unlike_packet: tuple[str, ...]
    """Every path whose content is not what the packet was mapped from, whoever changed it."""
    doubts: tuple[str, ...]
    """Plain sentences on why some path may be on the wrong side."""
    head: str | None
    set_aside: tuple[str, ...] = ()
    """The fenced paths among the changes that are only in a stash, or in a commit that the head has left."""
    began_at: dict[str, str | None] = field(default_factory=dict)
    """For each changed path that the agent may have found otherwise than it was mapped, the commit that has it as it
    was found. None if no commit has, or if a pull or a reset changed it too."""


class CommittedElsewhere(Value, frozen=True):
    """Fenced files that someone committed in a worktree which is newer than the baseline."""

    place: str
    """The worktree or, if that is gone, its branch."""
    paths: tuple[str, ...]


def unread_doubts(unread: Mapping[str, Obstacle]) -> Iterator[str]:
    """Say where Remit could not look, and why."""
    reasons = {
        Obstacle.UNREADABLE: "These could not be read, so a change in them is not seen",
        Obstacle.TOO_MANY_FILES: "These ignored folders are too large to search for a fence that does not name them",
        Obstacle.TOO_MANY_REPOSITORIES: "There are too many nested repositories, so these were not looked into",
    }
    for obstacle, reason in reasons.items():
        if folders := sorted(folder for folder, why in unread.items() if why is obstacle):
            yield f"{reason}: {clip(', '.join(folders), 300)}."


def status_of(*, existed: bool, exists: bool) -> ChangeStatus:
    if not exists:
        return ChangeStatus.DELETED
    return ChangeStatus.MODIFIED if existed else ChangeStatus.ADDED
