"""One open Hall: the application, and what lives only as long as the process."""

from remit.adapters.hall.ceremonies import Ceremonies
from remit.adapters.hall.desk import Desk, Notice
from remit.adapters.hall.door import Door
from remit.adapters.hall.verifier import Verifier
from remit.service.app import App
from remit.service.owner.arrivals import Arrivals


class Hall:
    def __init__(self, app: App, port: int, *, passkey_lost: bool = False) -> None:
        self.app = app
        self.passkey_lost = passkey_lost
        """Whether it was started to offer the way back from a lost passkey."""
        self.door = Door(port)
        self.ceremonies = Ceremonies(self.door.site)
        self.desk = Desk()
        self.arrivals = Arrivals(app)
        self.verifier = Verifier(app)
        self.troubles: list[Notice] = []
        """What stood in the way of the last healing and sweep."""
