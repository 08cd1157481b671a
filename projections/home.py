"""Whether Remit is paused, and how it notifies the owner."""

from remit.domain import home
from remit.projections.projection import Projection
from remit.projections.rows import Table


class Home(Projection):
    version = 2
    folds = (home.Paused, home.Resumed, home.NotificationSet)
    rows = Table(home.HomeSettings)

    def apply(self, event: home.HomeEvent, position: int) -> None:
        self.rows.put("home", home.evolve(self.settings(), event))

    def settings(self) -> home.HomeSettings:
        return self.rows.get("home") or home.HomeSettings()
