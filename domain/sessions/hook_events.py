"""What any agent program's hook tells Remit, and what Remit answers, in words that belong to no program."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING

from remit.domain.sessions.agents import Agent, ReadCommand
from remit.domain.values import Value

if TYPE_CHECKING:
    from remit.domain.lines.edits import FileEdit, Overwrite

ReadLines = Callable[[], Iterable["FileEdit | Overwrite"]]
"""Reads what a step's tool wrote, or is about to replace. It is called once the agent has gone on."""


class Moment(Enum):
    SESSION_START = auto()
    STEP = auto()
    """A prompt comes, or a tool is about to run or has run."""
    SPAWN = auto()
    CHILD_START = auto()
    CHILD_STOP = auto()
    SPAWN_RETURN = auto()
    """The parent's call returns: at once for a sub-agent in the background, else with its report."""
    TURN_END = auto()
    IDLE = auto()
    """The program waits for a person. A turn that was interrupted shows in no other way."""
    SESSION_END = auto()


class Authors(Enum):
    """How far a program shows which of a session's agents takes a step."""

    NAMED = auto()
    UNNAMED = auto()
    """Its sub-agents have no id, and their steps look like their parent's."""
    PARENT_WAITS = auto()
    """The same, but a parent takes no step while its sub-agents work, and none outlasts its turn."""


class Subagent(Value, frozen=True):
    """What an event shows of a sub-agent. Each program withholds some of it."""

    given_id: str | None = None
    call_id: str | None = None
    """Whatever tells its parent's call from the session's other spawns."""
    kind: str | None = None
    description: str | None = None
    prompt: str | None = None
    read_only: bool = False
    report: str | None = None
    """Its last message, if it has stopped."""
    worktree: str | None = None
    files: tuple[str, ...] = ()
    """Those that the program says it edited, which may not be all."""


class ShellDiff(Value, frozen=True):
    """What changed in a worktree while a shell command ran, whoever changed it."""

    files: tuple[str, ...]
    named: frozenset[str]
    """Those that the command's own words say it writes."""
    seconds: float
    is_mixed: bool
    """Another of the session's commands ran at the time, or git brought files."""


class HookEvent(Value, frozen=True):
    moment: Moment
    program: str
    session: str
    """The program's own id for it."""
    cwd: str
    child: str | None = None
    """The program's id for the sub-agent that acts, if one does."""
    model: str | None = None
    transcript: str | None = None
    """The file in which the program keeps this agent's conversation."""
    child_transcript: str | None = None
    """At a sub-agent's stop, its own file. `transcript` is then its parent's."""
    hears: bool = True
    """Whether words in the answer reach the agent. At a turn's end they give it one more turn."""
    prompt: str | None = None
    """What a person typed, as they typed it: not yet masked or cut."""
    files: tuple[str, ...] = ()
    """Those that are being edited, as absolute paths with symlinks resolved."""
    command: ReadCommand | None = None
    diff: ShellDiff | None = None
    lines: ReadLines | None = None
    may_commit: bool = False
    """The command is yet to run, and its words speak of a commit."""
    may_resume: bool = False
    """A tool is yet to run, in a program that announces no start when a sub-agent is continued."""
    subagent: Subagent = Subagent()
    running: frozenset[str] | None = None
    """At a turn's end, the ids of the work that goes on, if the program says."""
    authors: Authors = Authors.NAMED
    continues: bool = False
    """A session starts from an earlier conversation: it is resumed or forked."""
    hides_tasks: bool = False
    """The program shows only the name of a sub-agent's task, and takes nothing to append to it."""


class Answer(Value, frozen=True):
    """Nothing else can be said, so no hook decides on a permission."""

    context: Sequence[str] = ()
    packet: str | None = None
    """To append to the prompt of the sub-agent that is being spawned."""

    @property
    def text(self) -> str:
        return "\n\n".join(self.context)


def author_of(event: HookEvent, top: Agent, at_work: Sequence[Agent]) -> Agent | None:
    """Who takes a step that names nobody, if only one of the session's agents can have."""
    if event.prompt or not at_work:
        return top
    return at_work[0] if event.authors is Authors.PARENT_WAITS and len(at_work) == 1 else None
