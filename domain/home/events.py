"""What happens to the home."""

from remit.domain.events import Event
from remit.domain.values import Value


class Notification(Value, frozen=True):
    """A shell command that tells the owner of a new candidate."""

    command: str
    search_path: str | None
    """`PATH` when it was set, since cron's own is too short to find it."""


class HomeEvent(Event, frozen=True):
    @property
    def stream(self) -> str:
        return "home"


class Paused(HomeEvent, frozen=True):
    topic = "home.paused"
    by: str | None


class Resumed(HomeEvent, frozen=True):
    topic = "home.resumed"
    by: str | None


class NotificationSet(HomeEvent, frozen=True):
    topic = "home.notification_set"
    notification: Notification | None
