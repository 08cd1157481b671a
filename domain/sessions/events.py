"""What happens to a session's sub-agents."""

from enum import StrEnum

from remit.domain.delegation.changes import Baseline
from remit.domain.events import Event
from remit.domain.refusals import Code
from remit.domain.sessions.steps import AgentSeen as AgentSeen
from remit.domain.sessions.steps import CommitBegun as CommitBegun
from remit.domain.sessions.steps import EditSeen as EditSeen
from remit.domain.sessions.steps import NoticeLeft as NoticeLeft
from remit.domain.sessions.steps import NoticesGiven as NoticesGiven
from remit.domain.sessions.steps import PromptSeen as PromptSeen
from remit.domain.sessions.steps import ShellSeen as ShellSeen
from remit.domain.sessions.steps import TargetSeen as TargetSeen
from remit.domain.sessions.steps import TitleNoted as TitleNoted
from remit.domain.sessions.steps import TitleUsed as TitleUsed
from remit.domain.sessions.steps import TurnEnded as TurnEnded


class Clue(StrEnum):
    """What showed which spawn a sub-agent came from. Only a format 1 log has `transcript` and `report`."""

    PROGRAM = "program"
    TRANSCRIPT = "transcript"
    REPORT = "report"
    ONLY_CANDIDATE = "only_candidate"


class SessionEvent(Event, frozen=True):
    session_id: str

    @property
    def stream(self) -> str:
        return self.session_id


class Spawned(SessionEvent, frozen=True):
    """An agent asks for a sub-agent, which has no name yet."""

    topic = "session.spawned"
    spawn_id: str
    brain_id: str
    parent: str
    worktree: str
    kind: str | None
    title: str
    task_digest: str
    read_only: bool
    brought: str | None
    """The delegation whose packet the prompt already held."""
    hidden: bool = False
    """The program hid its task, so its packet is mapped from the task's name and from what the user last typed."""
    task: str | None = None
    """The start of its prompt, without Remit's own words."""


class PacketAssigned(SessionEvent, frozen=True):
    """A spawn was given the packet of this delegation."""

    topic = "session.packet_assigned"
    spawn_id: str
    delegation_id: str
    delivered: bool
    """False while a packet that came too late for the prompt waits for its sub-agent to be known."""


class Abstained(SessionEvent, frozen=True):
    """No packet was composed for a spawn, for the reason that the code gives."""

    topic = "session.abstained"
    spawn_id: str
    code: Code


class ChildEvent(SessionEvent, frozen=True):
    child: str


class ChildStarted(ChildEvent, frozen=True):
    """A sub-agent started, in this worktree."""

    topic = "session.child_started"
    kind: str | None
    worktree: str


class ChildMeasured(ChildEvent, frozen=True):
    """A sub-agent's worktree was measured as it started. A baseline can be large, so it has a stream of its own."""

    topic = "session.child_measured"
    brain_id: str
    baseline: Baseline

    @property
    def stream(self) -> str:
        return baseline_stream(self.session_id, self.child)


class ChildContinued(ChildEvent, frozen=True):
    """A sub-agent that had stopped works again, so its next stop decides its grade."""

    topic = "session.child_continued"
    worktree: str


class ChildTied(ChildEvent, frozen=True):
    """A sub-agent was matched to the spawn that it came from."""

    topic = "session.child_tied"
    spawn_id: str
    clue: Clue


class ChildStopped(ChildEvent, frozen=True):
    """A sub-agent stopped before its spawn was known, so its debrief must wait."""

    topic = "session.child_stopped"
    kind: str | None
    worktree: str
    report: str


class ChildSettled(ChildEvent, frozen=True):
    """A sub-agent is over, and the hook that appends this debriefs it."""

    topic = "session.child_settled"
    spawn_id: str | None
    clue: Clue | None
    report_digest: str | None = None
    """By which the same stop is known if it is reported again."""


class SessionEnded(SessionEvent, frozen=True):
    """An agent program's session ended."""

    topic = "session.ended"


def baseline_stream(session_id: str, child: str) -> str:
    return f"{session_id}/{child}"
