"""The Hall's side of WebAuthn: challenges that are good once, and the options that the browser is given."""

import secrets
from collections import deque
from collections.abc import Iterable, Mapping

from webauthn import generate_authentication_options, generate_registration_options, verify_registration_response
from webauthn.helpers import base64url_to_bytes, bytes_to_base64url, options_to_json, structs
from webauthn.helpers.exceptions import WebAuthnException

from remit.domain.passkeys.keyring import RELYING_PARTY, Passkey, passkey_subject
from remit.domain.refusals import Code, Refusal

MAX_OPEN = 32
_VERIFY_USER = structs.UserVerificationRequirement.REQUIRED


class PasskeyChallenges:
    def __init__(self, site: str) -> None:
        self._site = site
        self._nonces: deque[tuple[str, Mapping[str, str] | None]] = deque(maxlen=MAX_OPEN)
        self._made: deque[tuple[str, str]] = deque(maxlen=MAX_OPEN)

    def nonce(self, typed: Mapping[str, str] | None = None) -> str:
        """Open a challenge that is good only with this free text, which the signature then holds for too."""
        nonce = secrets.token_hex(16)
        self._nonces.append((nonce, typed))
        return nonce

    def spend(self, nonce: str, typed: Mapping[str, str] | None = None) -> None:
        """Use up a challenge. Signatures stand in the log for anyone to read, so each is taken only once."""
        try:
            self._nonces.remove((nonce, typed))
        except ValueError:
            raise _failed("The passkey's answer is not to an open challenge for this form.") from None

    def signing_options(self, challenge: bytes, passkeys: Iterable[Passkey]) -> str:
        allowed = _descriptors(passkeys)
        options = generate_authentication_options(
            rp_id=RELYING_PARTY, challenge=challenge, allow_credentials=allowed, user_verification=_VERIFY_USER
        )
        return options_to_json(options)

    def registration_options(self, nonce: str, enrolled: Iterable[Passkey]) -> str:
        """Ask for a new passkey, from an authenticator that holds none of those `enrolled`."""
        selection = structs.AuthenticatorSelectionCriteria(
            resident_key=structs.ResidentKeyRequirement.PREFERRED, user_verification=_VERIFY_USER
        )
        options = generate_registration_options(
            rp_id=RELYING_PARTY,
            rp_name="Remit",
            user_name="Remit's owner",
            challenge=nonce.encode(),
            authenticator_selection=selection,
            exclude_credentials=_descriptors(enrolled),
        )
        return options_to_json(options)

    def accept(self, nonce: str, credential: str) -> str:
        """Check a passkey that the browser has just made, and give its subject. Adding it is an act of its own."""
        self.spend(nonce)
        try:
            made = verify_registration_response(
                credential=credential,
                expected_challenge=nonce.encode(),
                expected_rp_id=RELYING_PARTY,
                expected_origin=self._site,
                require_user_verification=True,
            )
        except (WebAuthnException, ValueError, LookupError, TypeError) as error:
            raise _failed(f"The new passkey was not accepted: {error}") from None
        self._made.append(
            key := (bytes_to_base64url(made.credential_id), bytes_to_base64url(made.credential_public_key))
        )
        return passkey_subject(*key)

    def made(self, subject: str) -> tuple[str, str]:
        """Give the credential id and public key of a passkey that was made here."""
        for key in list(self._made):
            if passkey_subject(*key) == subject:
                return key
        raise _failed("No such passkey was made here. Making one needs JavaScript.")


def _descriptors(passkeys: Iterable[Passkey]) -> list[structs.PublicKeyCredentialDescriptor]:
    return [structs.PublicKeyCredentialDescriptor(base64url_to_bytes(key.credential_id)) for key in passkeys]


def _failed(message: str) -> Refusal:
    return Refusal(Code.PASSKEY_REQUIRED, message, "Reload the page, and try again.")
