"""The owner's passkeys."""

from remit.domain.passkeys.events import PasskeyAdded, PasskeyEvent, PasskeyRemoved, PasskeysForgotten
from remit.domain.passkeys.keyring import Keyring, evolve
from remit.projections.projection import Projection
from remit.projections.rows import Table


class Passkeys(Projection):
    version = 2
    folds = (PasskeyAdded, PasskeyRemoved, PasskeysForgotten)
    keyrings = Table(Keyring)

    def apply(self, event: PasskeyEvent, position: int) -> None:
        self.keyrings.put("owner", evolve(self.keyring(), event, position))

    def keyring(self) -> Keyring:
        return self.keyrings.get("owner") or Keyring()
