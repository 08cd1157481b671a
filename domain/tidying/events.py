"""What tidying removed."""

from enum import StrEnum

from remit.domain.events import Event
from remit.domain.stamps import Stamp
from remit.domain.values import Value


class ItemKind(StrEnum):
    WORKTREE = "worktree"
    BRANCH = "branch"
    REPLACED = "replaced"
    """A ref that keeps what a runner's branch was, before its change was made anew on other commits."""
    FAILURE = "failure"
    """A failed mission, which is only archived."""
    LOG = "log"


class TidyItem(Value, frozen=True):
    kind: ItemKind
    name: str
    """A worktree's folder, a branch's or a ref's name, or the id of a mission or a run."""
    mission_id: str | None = None
    branch: str | None = None
    commit: str | None = None
    """The branch's last, from which it can be made again."""
    root: str | None = None
    """The clone that has it."""


class Tidied(Event, frozen=True):
    """The owner removed something that was finished. It has a stamp if that was done in the Hall."""

    topic = "tidy.removed"
    brain_id: str
    host: str
    item: TidyItem
    stamp: Stamp | None = None

    @property
    def stream(self) -> str:
        return f"tidy:{self.brain_id}"
