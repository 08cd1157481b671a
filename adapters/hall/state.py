"""One open Hall: the application, and what lives only as long as the process."""

from remit.adapters.hall.auth import Auth
from remit.adapters.hall.jobs import Jobs, Notice
from remit.adapters.hall.passkey_challenges import PasskeyChallenges
from remit.adapters.hall.verifier import Verifier
from remit.service.app import App


class Hall:
    """What all the requests to one open Hall share."""

    def __init__(self, app: App, port: int, *, passkey_lost: bool = False) -> None:
        self.app = app
        self.passkey_lost = passkey_lost
        """Whether it was started to offer the way back from a lost passkey."""
        self.auth = Auth(port)
        self.challenges = PasskeyChallenges(self.auth.site)
        self.jobs = Jobs()
        self.verifier = Verifier(app)
        self.sweep_failures: list[Notice] = []
        """What stood in the way of the last sweep, or of finishing an interrupted landing."""
