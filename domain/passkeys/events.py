"""What happens to the owner's passkeys."""

from remit.domain.events import Event
from remit.domain.stamps import Stamp


class PasskeyEvent(Event, frozen=True):
    stamp: Stamp

    @property
    def stream(self) -> str:
        return "passkeys"


class PasskeyAdded(PasskeyEvent, frozen=True):
    """The owner registered a passkey."""

    topic = "passkey.added"
    credential_id: str
    public_key: str
    """A COSE key, in base64url."""
    title: str = ""
    """What the owner calls it."""


class PasskeyRemoved(PasskeyEvent, frozen=True):
    """The owner removed a passkey."""

    topic = "passkey.removed"
    credential_id: str


class PasskeysForgotten(PasskeyEvent, frozen=True):
    """The way back from a lost passkey. Nothing signs it, so every verification reports it."""

    topic = "passkey.forgotten"
