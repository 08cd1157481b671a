"""Running the owner's notification command."""

from collections.abc import Sequence
from typing import Protocol

from remit.domain.home import Notification
from remit.domain.values import Value


class Notice(Value, frozen=True):
    """What the command is told of a candidate, or of an agent's question."""

    mission_id: str
    brain: str
    title: str
    commit: str
    """Empty for a question."""
    question: str | None = None


class Notifier(Protocol):
    def send(self, notification: Notification, notices: Sequence[Notice], patience_s: float) -> list[str]:
        """Run it once for each, and say how it failed. One that outlasts the patience is left running."""
