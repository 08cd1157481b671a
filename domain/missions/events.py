"""What happens to a mission."""

from enum import StrEnum

from remit.domain.events import Event
from remit.domain.gates import GateRun
from remit.domain.missions.letters import Letter
from remit.domain.stamps import Stamp


class Opener(StrEnum):
    """A mission's origin."""

    AGENT = "agent"
    HOOK = "hook"
    IMMUNE = "immune"
    LETTER = "letter"
    RETRY = "retry"


class MissionEvent(Event, frozen=True):
    mission_id: str
    brain_id: str

    @property
    def stream(self) -> str:
        return self.mission_id


class MissionOpened(MissionEvent, frozen=True):
    """A mission began, with its first letter."""

    topic = "mission.opened"
    origin: Opener
    letter: Letter
    block_declared: bool = False
    """If not, the diff decides the block at the gate."""
    report_id: str | None = None
    retry_of: str | None = None
    head: str | None = None
    """The commit that was checked out where an agent opened it. Its work comes after that."""
    clone_id: str | None = None
    """Where it was opened by hand."""


class LetterPosted(MissionEvent, frozen=True):
    """A letter was added to a mission's chain."""

    topic = "mission.letter_posted"
    letter: Letter
    stamp: Stamp | None = None
    block_declared: bool = False
    """From this letter on."""


class GateRan(MissionEvent, frozen=True):
    """A gate ran on a mission's commit, with this result."""

    topic = "mission.gate_ran"
    run: GateRun
    by: str | None


class WorkKept(MissionEvent, frozen=True):
    """A runner's worktree stays, since it holds work that is not on the mission's branch."""

    topic = "mission.work_kept"
    folder: str
    paths: tuple[str, ...] = ()
    """The first few of the files that only it has."""


class MissionMoved(MissionEvent, frozen=True):
    """A mission followed its clone into this brain."""

    topic = "mission.moved"
    block_id: str | None


class MissionArchived(MissionEvent, frozen=True):
    """A mission was taken off the board. Its letters stay."""

    topic = "mission.archived"
    by: str | None
