"""What happens to a mission."""

from enum import StrEnum
from typing import TypeGuard

from remit.domain.events import Event
from remit.domain.gates import GateRun
from remit.domain.missions.branches import BranchWork
from remit.domain.missions.letters import Letter, Phase, StackedOn
from remit.domain.missions.titles import TitleSource
from remit.domain.stamps import Stamp
from remit.domain.values import Value


class Opener(StrEnum):
    """A mission's origin."""

    AGENT = "agent"
    HOOK = "hook"
    IMMUNE = "immune"
    LETTER = "letter"
    RETRY = "retry"


class Assignment(Value, frozen=True):
    """What a mission asks for beyond its title, and what must come before it."""

    brief: str | None = None
    after: tuple[str, ...] = ()
    """The missions whose work it builds on."""
    paths: tuple[str, ...] = ()
    fences: tuple[str, ...] = ()
    plan_id: str | None = None


class Stack(Value, frozen=True):
    """What a runner's branch is built on."""

    base: str
    """A commit that holds the target and the candidates."""
    on: tuple[StackedOn, ...]
    to_apply: str | None = None
    """A commit with the mission's own change, which conflicts with `base`, and which its agent must make anew."""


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
    """Where it was opened, by hand or by a hook."""
    title_source: TitleSource | None = None
    """If it is not given, the origin implies it."""
    takes_edits_of: tuple[str, ...] = ()
    """The agents whose uncommitted edits on the target it was made of."""


class EditsTaken(MissionEvent, frozen=True):
    """A mission's copy of the edits on the target was replaced by a newer one, with these agents' edits."""

    topic = "mission.edits_taken"
    agents: tuple[str, ...]


class LetterPosted(MissionEvent, frozen=True):
    """A letter was added to a mission's chain."""

    topic = "mission.letter_posted"
    letter: Letter
    stamp: Stamp | None = None
    block_declared: bool = False
    """From this letter on."""
    withdraws: bool = False
    """It takes back a candidate that was sound, since the work under it has changed."""


class MissionAssigned(MissionEvent, frozen=True):
    """A mission was given a brief, or others to wait for. This replaces what it had."""

    topic = "mission.assigned"
    assignment: Assignment
    by: str | None


class TurnTaken(MissionEvent, frozen=True):
    """A mission was put on top of another that changes the same files. It does not need that one to succeed."""

    topic = "mission.turn_taken"
    behind: str
    paths: tuple[str, ...]


class MissionStacked(MissionEvent, frozen=True):
    """A runner's branch was built on its predecessors' candidates, or brought up to date with them."""

    topic = "mission.stacked"
    stack: Stack


class GateRan(MissionEvent, frozen=True):
    """A gate ran on a mission's commit, with this result."""

    topic = "mission.gate_ran"
    run: GateRun
    by: str | None


class BranchObserved(MissionEvent, frozen=True):
    """git showed something new of a mission's work. This replaces what was seen before."""

    topic = "mission.branch_observed"
    work: BranchWork
    branch: str | None
    """Its name now."""


class WorkKept(MissionEvent, frozen=True):
    """A runner's worktree stays, since it holds work that is not on the mission's branch."""

    topic = "mission.work_kept"
    folder: str
    paths: tuple[str, ...] = ()
    """The first few of the files that only it has."""
    is_taken_up: bool = False
    """A later attempt has taken over all of that work, and the folder has gone."""


class RequestOutcome(StrEnum):
    OPENED = "opened"
    EXISTED = "existed"
    """The branch had an open request already."""
    PUSHED = "pushed"
    """Only the branch was pushed. The owner opens the request on the forge."""


class PullRequest(Value, frozen=True):
    """A candidate that the owner pushed for review."""

    commit: str
    remote: str
    branch: str
    outcome: RequestOutcome
    url: str | None = None
    """The request's page, or the one that opens it. None where the remote is on no forge."""
    remark: str = ""
    """Why the owner's title and body did not reach the forge, if they did not."""


class PullRequestOpened(MissionEvent, frozen=True):
    """The owner's press pushed a mission's candidate, and opened a pull request as far as that could be done."""

    topic = "mission.pull_request_opened"
    request: PullRequest
    stamp: Stamp


class WorkReverted(MissionEvent, frozen=True):
    """git showed that the target has a revert of a mission's work or, with no commit, that it has none any more."""

    topic = "mission.work_reverted"
    commit: str | None


class MissionMoved(MissionEvent, frozen=True):
    """A mission followed its clone into this brain."""

    topic = "mission.moved"
    block_id: str | None


class MissionArchived(MissionEvent, frozen=True):
    """A mission was taken off the board. Its letters stay."""

    topic = "mission.archived"
    by: str | None


def is_sent_back(event: Event) -> TypeGuard[LetterPosted]:
    """Whether it is the letter with which the owner returned a candidate to its agent."""
    return isinstance(event, LetterPosted) and event.stamp is not None and event.letter.phase is Phase.EXECUTING
