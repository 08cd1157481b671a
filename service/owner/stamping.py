"""Whether a stamp is the owner's, as the log stands now."""

from remit.domain.chain import Head
from remit.domain.passkeys.keyring import MAX_SEEN_LAG, flaw_in
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Act, Signature, Stamp, StampOrigin, Verb
from remit.projections.passkeys import Passkeys
from remit.service.app import App
from remit.service.ports.log import View

_HEADROOM = MAX_SEEN_LAG // 2
"""Events that may still come between a gesture and its first event."""


def make_stamp(app: App, act: Act, seen: Head, nonce: str, signature: Signature | None, site: str) -> Stamp:
    """The origin follows from the signature, so no request can name it."""
    if act.verb is Verb.FORGET_PASSKEYS:
        signature = None
    stamp = Stamp(StampOrigin.PASSKEY if signature else StampOrigin.UI, seen, act, nonce, signature)
    with app.log.read() as view:
        require_recent(view, stamp, _HEADROOM)
        if act.verb is not Verb.FORGET_PASSKEYS:
            require_signed(view, stamp, site)
    with app.log.read(seen.position) as then:
        if then.head != seen:
            raise _stale()
    return stamp


def require_current(view: View, stamp: Stamp) -> None:
    """For an act that took long enough for a passkey to be enrolled, or the log to run on, meanwhile."""
    require_recent(view, stamp)
    require_signed(view, stamp)


def require_recent(view: View, stamp: Stamp, headroom: int = 0) -> None:
    if not 0 <= view.head.position - stamp.seen.position < MAX_SEEN_LAG - headroom:
        raise _stale()


def require_signed(view: View, stamp: Stamp, site: str | None = None) -> None:
    if flaw := flaw_in(stamp, view.of(Passkeys).keyring(), site):
        next_move = "Try again with your passkey, which needs JavaScript. If it is lost, see the Security page."
        raise Refusal(Code.PASSKEY_REQUIRED, f"This needs the owner's passkey: {flaw}.", next_move)


def _stale() -> Refusal:
    return Refusal(Code.STALE_HEAD, "The page is too old, or shows another log.", "Reload it.")
