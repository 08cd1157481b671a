"""Whether Remit is paused, and how it notifies the owner."""

from remit.domain.home.events import HomeEvent, Notification, NotificationSet, Paused, Resumed
from remit.projections.projection import Projection
from remit.projections.rows import Table

_ONLY = "home"


class Home(Projection):
    folds = (Paused, Resumed, NotificationSet)
    pauses = Table(Paused)
    notifications = Table(NotificationSet)

    def apply(self, event: HomeEvent, position: int) -> None:
        if isinstance(event, NotificationSet):
            self.notifications.put(_ONLY, event)
        elif isinstance(event, Paused):
            self.pauses.put(_ONLY, event)
        else:
            self.pauses.delete(_ONLY)

    def pause(self) -> Paused | None:
        return self.pauses.get(_ONLY)

    def notification(self) -> Notification | None:
        latest = self.notifications.get(_ONLY)
        return latest.notification if latest else None
