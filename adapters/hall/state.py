"""One open Hall: the application, and what lives only as long as the process."""

from remit.adapters.bootstrap import Remit
from remit.adapters.hall.auth import Auth
from remit.adapters.hall.drafts import Drafts
from remit.adapters.hall.jobs import Jobs, Notice
from remit.adapters.hall.passkey_challenges import PasskeyChallenges
from remit.adapters.hall.verifier import Verifier


class Hall:
    """What all the requests to one open Hall share."""

    def __init__(self, app: Remit, port: int, *, passkey_lost: bool = False) -> None:
        self.app = app
        self.passkey_lost = passkey_lost
        """Whether it was started to offer the way back from a lost passkey."""
        self.auth = Auth(port)
        self.challenges = PasskeyChallenges(self.auth.site)
        self.drafts = Drafts(app.folder("drafts"))
        self.jobs = Jobs()
        self.verifier = Verifier(app)
        self.sweep_failures: list[Notice] = []
        """What stood in the way of the last sweep, or of finishing an interrupted landing."""
