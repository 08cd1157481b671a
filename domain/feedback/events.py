"""Feedback is left on a mission's branch, and then delivered or outdated. An edit hook imports this module."""

from enum import StrEnum

from remit.domain.events import Event
from remit.domain.values import Value


class FeedbackKind(StrEnum):
    RED_GATE = "red_gate"
    CONFLICT = "conflict"
    SENT_BACK = "sent_back"
    ANSWER = "answer"

    @property
    def is_the_owners(self) -> bool:
        """Whether the owner wrote it. The rest is what Remit saw of one commit."""
        return self in (FeedbackKind.SENT_BACK, FeedbackKind.ANSWER)


class Side(StrEnum):
    """The version of a file by which a diff numbers a line."""

    OLD = "old"
    NEW = "new"


class LineComment(Value, frozen=True):
    """What the owner said of some lines of a candidate's diff."""

    path: str
    side: Side
    first: int
    """Zero, as `last` is, for the file as a whole."""
    last: int
    commit: str
    """The candidate on whose diff it was made. New lines are numbered as in it, and old ones as in its base."""
    snippet: str
    """The lines themselves."""
    text: str


def feedback_stream(mission_id: str) -> str:
    return f"feedback:{mission_id}"


class FeedbackEvent(Event, frozen=True):
    mission_id: str
    brain_id: str
    branch: str | None
    """None for work on the target itself."""
    kind: FeedbackKind

    @property
    def stream(self) -> str:
        return feedback_stream(self.mission_id)


class FeedbackLeft(FeedbackEvent, frozen=True):
    """Something that whichever agent next works on the mission's branch is to hear, once."""

    topic = "feedback.left"
    commit: str | None = None
    """The commit that it is about."""
    text: str = ""
    """The owner's note or answer."""
    question: str = ""
    """What was answered."""
    comments: tuple[LineComment, ...] = ()
    target: str | None = None
    """The branch with which the commit conflicts, or merged with which it is red."""
    paths: tuple[str, ...] = ()
    """The files in conflict."""
    reverted: bool = False
    """They conflict because the work was in the target once, and was reverted."""
    commits: tuple[str, ...] = ()
    """The last that it carries of each mission that has failed, or gone on without them."""
    command: str | None = None
    """The gate that was red."""
    output_tail: str = ""
    by: str | None = None
    """The agent that ran that gate itself, and so need not be told."""
    on_target: bool = False
    """It is for the next agent on the target, where the edits that the branch copies still are."""

    def holds_at(self, tip: str | None) -> bool:
        """Whether it holds for a branch at `tip`. A newer commit outdates what Remit saw, never the owner's words."""
        return self.kind.is_the_owners or self.on_target or tip in (None, self.commit)

    def is_news_to(self, agent: str | None, tip: str | None) -> bool:
        return self.holds_at(tip) and (agent is None or agent != self.by)


class FeedbackDelivered(FeedbackEvent, frozen=True):
    """An agent was told the mission's feedback of this kind."""

    topic = "feedback.delivered"
    agent: str | None


class FeedbackOutdated(FeedbackEvent, frozen=True):
    """The work moved on before any agent heard the mission's feedback of this kind, so none will."""

    topic = "feedback.outdated"
