"""Accepting a stamp as the owner's, and adding, removing and forgetting passkeys."""

from remit.domain.chain import Head
from remit.domain.instants import Instant
from remit.domain.limits import clip
from remit.domain.passkeys.events import PasskeyAdded, PasskeyRemoved, PasskeysForgotten
from remit.domain.passkeys.keyring import MAX_SEEN_LAG, MAX_TITLE_CHARACTERS, Keyring, flaw_in
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import admit
from remit.domain.stamps import Act, Signature, Stamp, StampOrigin, Verb

HEADROOM = MAX_SEEN_LAG // 2
"""Events that may still come between the owner's click and its first event."""


def accept(
    keyring: Keyring, head: Head, act: Act, seen: Head, nonce: str, signature: Signature | None, site: str
) -> Stamp:
    """Make the stamp for an act. Its origin follows from the signature, so no request can name it."""
    forgetting = act.verb is Verb.FORGET_PASSKEYS
    signature = None if forgetting else signature
    stamp = Stamp(StampOrigin.PASSKEY if signature else StampOrigin.UI, seen, act, nonce, signature)
    require_recent(head, stamp, HEADROOM)
    if not forgetting:
        require_signed(keyring, stamp, site)
    return stamp


def require_recent(head: Head, stamp: Stamp, headroom: int = 0) -> None:
    if not 0 <= head.position - stamp.seen.position < MAX_SEEN_LAG - headroom:
        raise stale_page()


def require_signed(keyring: Keyring, stamp: Stamp, site: str | None = None) -> None:
    if flaw := flaw_in(stamp, keyring, site):
        next_move = "Try again with your passkey, which needs JavaScript. If it is lost, see the Security page."
        raise Refusal(Code.PASSKEY_REQUIRED, f"This needs the owner's passkey: {flaw}.", next_move)


def stale_page() -> Refusal:
    return Refusal(Code.STALE_HEAD, "The page is too old, or shows another log.", "Reload it.")


def add(
    keyring: Keyring, credential_id: str, public_key: str, title: str, stamp: Stamp, landing: bool, at: Instant
) -> list[PasskeyAdded]:
    _require_no_landing(landing)
    require_signed(keyring, stamp)
    for key in keyring.passkeys:
        if credential_id == key.credential_id or public_key == key.public_key:
            message = f"That authenticator is enrolled already, as {key.name}."
            raise Refusal(Code.INVALID_TRANSITION, message, "A spare must be on another device.")
    title = clip(" ".join(admit(title, "name").split()), MAX_TITLE_CHARACTERS)
    return [PasskeyAdded(stamp, credential_id, public_key, title, at=at)]


def remove(keyring: Keyring, subject: str, stamp: Stamp, landing: bool, at: Instant) -> list[PasskeyRemoved]:
    _require_no_landing(landing)
    require_signed(keyring, stamp)
    if [key.subject for key in keyring.passkeys] == [subject]:
        message = "That is now the last passkey, and without it no act is signed."
        raise Refusal(Code.STALE_HEAD, message, "Reload the page, which asks before it removes the last one.")
    named = (key for key in keyring.passkeys if subject in (key.subject, key.last_subject))
    return [PasskeyRemoved(stamp, key.credential_id, at=at) for key in named]


def forget_all(keyring: Keyring, stamp: Stamp, landing: bool, at: Instant) -> list[PasskeysForgotten]:
    _require_no_landing(landing)
    return [PasskeysForgotten(stamp, at=at)] if keyring.passkeys else []


def _require_no_landing(landing: bool) -> None:
    """Keep the passkeys as they are during a landing, since its receipt bears a stamp that must still fit them."""
    if landing:
        raise Refusal(Code.TARGET_BUSY, "A landing is under way.", "Let it finish first.")
