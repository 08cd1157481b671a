"""The owner's passkeys, and what they ask of a stamp."""

import re

import msgspec

from remit.domain.instants import Instant
from remit.domain.passkeys.events import PasskeyAdded, PasskeyEvent, PasskeyRemoved
from remit.domain.stamps import Signature, Stamp, StampOrigin, challenge, digest
from remit.domain.values import Value

RELYING_PARTY = "localhost"
"""WebAuthn takes a host name, and never an address."""
MAX_SEEN_LAG = 50_000
"""How many events a page may be behind its stamp. Verification keeps that many hashes, and so can stream."""
MAX_TITLE_CHARACTERS = 60


class Passkey(Value, frozen=True):
    credential_id: str
    public_key: str
    added_at: Instant
    title: str = ""

    @property
    def name(self) -> str:
        return self.title or f"Passkey {self.credential_id[:6]}"

    @property
    def subject(self) -> str:
        return passkey_subject(self.credential_id, self.public_key)

    @property
    def last_subject(self) -> str:
        """Its subject once the owner has been told that no other is left."""
        return f"{self.subject}:last"


class Loss(Value, frozen=True):
    """A time when every passkey was forgotten, with no signature."""

    position: int
    at: Instant


class Keyring(Value, frozen=True):
    passkeys: tuple[Passkey, ...] = ()
    losses: tuple[Loss, ...] = ()


class _ClientData(Value, frozen=True):
    origin: str


def passkey_subject(credential_id: str, public_key: str) -> str:
    return f"{digest(credential_id)}:{digest(public_key)}"


def evolve(keyring: Keyring, event: PasskeyEvent, position: int) -> Keyring:
    if isinstance(event, PasskeyAdded):
        added = Passkey(event.credential_id, event.public_key, event.at, event.title)
        return Keyring((*keyring.passkeys, added), keyring.losses)
    if isinstance(event, PasskeyRemoved):
        kept = tuple(key for key in keyring.passkeys if key.credential_id != event.credential_id)
        return Keyring(kept, keyring.losses)
    return Keyring((), (*keyring.losses, Loss(position, event.at)))


def flaw_in(stamp: Stamp, keyring: Keyring, site: str | None = None) -> str | None:
    """Why this is no stamp of the owner's, if it is none. `site` is the Hall's origin; offline, any port will do."""
    if stamp.origin is StampOrigin.UI and stamp.signature is None:
        return "a passkey is enrolled, and the stamp is not signed" if keyring.passkeys else None
    if stamp.origin is StampOrigin.UI or stamp.signature is None or stamp.act is None:
        return "the stamp's origin and its signature disagree"
    key = next((key for key in keyring.passkeys if key.credential_id == stamp.signature.credential_id), None)
    if key is None:
        return "the stamp is signed by a passkey that is not enrolled"
    signed = _signs(stamp.signature, key, challenge(stamp.act, stamp.seen, stamp.nonce), site)
    return None if signed else "the signature does not cover this act, with the user verified"


def _signs(signature: Signature, key: Passkey, expected: bytes, site: str | None) -> bool:
    from webauthn import base64url_to_bytes, verify_authentication_response  # Most logs hold no signature.
    from webauthn.helpers.exceptions import WebAuthnException

    response = {
        "clientDataJSON": signature.client_data,
        "authenticatorData": signature.authenticator_data,
        "signature": signature.signature,
    }
    try:
        origin = msgspec.json.decode(base64url_to_bytes(signature.client_data), type=_ClientData).origin
        verify_authentication_response(
            credential={
                "id": key.credential_id,
                "rawId": key.credential_id,
                "type": "public-key",
                "response": response,
            },
            expected_challenge=expected,
            expected_rp_id=RELYING_PARTY,
            expected_origin=site or origin,
            credential_public_key=base64url_to_bytes(key.public_key),
            credential_current_sign_count=0,  # Synced passkeys keep no count.
            require_user_verification=True,
        )
    except (WebAuthnException, ValueError, LookupError, TypeError, msgspec.DecodeError):
        return False
    return re.fullmatch(rf"http://{RELYING_PARTY}(:\d+)?", origin) is not None
