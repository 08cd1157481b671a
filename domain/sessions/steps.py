"""The events that an ordinary step reads or appends. They stand apart so that an edit imports no others."""

from collections.abc import Sequence
from enum import StrEnum

from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.values import Value

MAX_PROMPT_CHARACTERS = 2_000


class StepEvent(Event, frozen=True):
    brain_id: str

    @property
    def stream(self) -> str:
        return f"{self.brain_id}/steps"


class AgentSeen(StepEvent, frozen=True):
    """An agent took its first step here, or its first with another model."""

    topic = "session.agent_seen"
    agent: str
    session_id: str
    program: str
    session: str
    """The program's own id for the session."""
    parent: str | None
    model: str | None
    clone_id: str | None = None
    """Where it works. If that clone comes to be another brain's, so does the work."""


class EditSeen(StepEvent, frozen=True):
    """An agent edits a file with a tool that names it. A working set would not say when."""

    topic = "session.edit_seen"
    agent: str
    worktree: str
    path: str
    branch: str | None = None
    head: str | None = None
    """The branch's commit, if it may be the target. There, the next commit of this file may be the agent's."""
    clone_id: str | None = None


class CommitBegun(StepEvent, frozen=True):
    """An agent's shell is about to commit on a branch, which is at `head`."""

    topic = "session.commit_begun"
    agent: str
    branch: str
    head: str | None
    clone_id: str
    count: int
    """How many commits the command's words show."""


class TitleNoted(StepEvent, frozen=True):
    """The opening words of a person's prompt were kept, as the title of the agent's next mission."""

    topic = "session.title_noted"
    agent: str
    title: str


class TitleUsed(StepEvent, frozen=True):
    """A mission took its title from an agent's prompt, so the next mission needs another."""

    topic = "session.title_used"
    agent: str


class ShellSeen(StepEvent, frozen=True):
    """An agent runs a program that may write in this worktree, where a sub-agent's grade could turn on that."""

    topic = "session.shell_seen"
    agent: str
    worktree: str


class TargetSeen(StepEvent, frozen=True):
    """A hook found the repository's default branch. It is kept so that an edit need not ask git."""

    topic = "session.target_seen"
    branch: str


class PromptSeen(StepEvent, frozen=True):
    """A person typed a prompt, which begins a turn."""

    topic = "session.prompt_seen"
    session_id: str
    text: str | None
    """None if the brain keeps no prompts, or the prompt was only a packet."""
    agent: str = ""
    brought: str | None = None
    """The delegation whose packet it held."""
    hides_tasks: bool = False
    """The program hides its sub-agents' tasks, so their packets are mapped from this."""

    @property
    def stream(self) -> str:
        """Every spawn reads its session's whole stream, so a prompt is there only if a spawn can need it."""
        return self.session_id if self.hides_tasks else super().stream


class Turn(Value, frozen=True):
    brain_id: str
    agent: str


class Pause(Value, frozen=True):
    """The time from the end of an agent's turn to its next prompt."""

    stopped_at: Instant
    resumed_at: Instant


class Stop(StrEnum):
    FINISHED = "finished"
    INTERRUPTED = "interrupted"


class TurnEnded(StepEvent, frozen=True):
    """An agent stopped. It may go on with no new prompt, as when work in the background returns."""

    topic = "session.turn_ended"
    agent: str
    session_id: str
    stop: Stop
    unmade: tuple[str, ...] = ()
    """The files that it was about to edit and that did not change, as when the edit was denied."""


class NoticeLeft(StepEvent, frozen=True):
    """Something that an agent is to hear at its next step."""

    topic = "session.notice_left"
    agent: str
    text: str
    packet_of: str | None = None
    """The delegation whose packet follows the text."""


class NoticesGiven(StepEvent, frozen=True):
    """An agent was given notices that had been left for it."""

    topic = "session.notices_given"
    agent: str
    count: int
    """How many of the oldest."""


def split_edits(edits: Sequence[EditSeen], child: str | None) -> tuple[set[str], frozenset[str]]:
    """The paths that a sub-agent edited, and those that only others did, with which it is not charged."""
    own = {edit.path for edit in edits if edit.agent == child}
    return own, frozenset(edit.path for edit in edits) - own


def evolve(waiting: list[NoticeLeft], event: Event) -> list[NoticeLeft]:
    """Follow the notices that one agent has yet to hear, oldest first."""
    if isinstance(event, NoticeLeft):
        return [*waiting, event]
    return waiting[event.count :] if isinstance(event, NoticesGiven) else waiting
