"""What holds for the whole home: the pause, and how the owner is notified."""

from msgspec.structs import replace

from remit.domain.callers import Caller, require_owner
from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.secrets import admit_command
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
    """The automatic work was paused."""

    topic = "home.paused"
    by: str | None


class Resumed(HomeEvent, frozen=True):
    """The pause was ended."""

    topic = "home.resumed"
    by: str | None


class NotificationSet(HomeEvent, frozen=True):
    """The way to notify the owner was set or, with None, removed."""

    topic = "home.notification_set"
    notification: Notification | None


class HomeSettings(Value, frozen=True):
    paused_at: Instant | None = None
    notification: Notification | None = None


def evolve(home: HomeSettings, event: HomeEvent) -> HomeSettings:
    if isinstance(event, NotificationSet):
        return replace(home, notification=event.notification)
    return replace(home, paused_at=event.at if isinstance(event, Paused) else None)


def pause(home: HomeSettings, caller: Caller, at: Instant) -> list[Paused]:
    """Stop the hooks and the sweep. An agent that could do so would take itself off the record."""
    require_owner(caller, "pause Remit")
    return [] if home.paused_at else [Paused(caller.agent, at=at)]


def resume(home: HomeSettings, caller: Caller, at: Instant) -> list[Resumed]:
    """End a pause. An agent that could do so would restart the runners that the owner stopped."""
    require_owner(caller, "resume Remit")
    return [Resumed(caller.agent, at=at)] if home.paused_at else []


def set_notification(
    home: HomeSettings, caller: Caller, command: str, search_path: str | None, at: Instant
) -> list[NotificationSet]:
    """Set the notification command. An empty one clears it."""
    require_owner(caller, "set the notification command")
    wanted = Notification(admit_command(command), search_path) if command.strip() else None
    return [] if wanted == home.notification else [NotificationSet(wanted, at=at)]
