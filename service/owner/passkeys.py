"""Checking a stamp against the owner's passkeys, and changing those."""

from remit.domain.chain import Head
from remit.domain.passkeys import decide
from remit.domain.stamps import Act, Signature, Stamp
from remit.projections.passkeys import Passkeys
from remit.projections.receipts import Receipts
from remit.service.app import App
from remit.service.ports.log import View


def make_stamp(app: App, act: Act, seen: Head, nonce: str, signature: Signature | None, site: str) -> Stamp:
    with app.log.read() as view:
        stamp = decide.accept(view.of(Passkeys).keyring(), view.head, act, seen, nonce, signature, site)
    with app.log.read(seen.position) as then:
        if then.head != seen:
            raise decide.stale_page()
    return stamp


def require_current(view: View, stamp: Stamp) -> None:
    """Check a stamp again, after an act that took long enough for a passkey to be enrolled or the log to run on."""
    decide.require_recent(view.head, stamp)
    decide.require_signed(view.of(Passkeys).keyring(), stamp)


def add(app: App, credential_id: str, public_key: str, title: str, stamp: Stamp) -> None:
    with app.log.transaction() as log:
        keyring = log.of(Passkeys).keyring()
        log.append(*decide.add(keyring, credential_id, public_key, title, stamp, _is_landing(log), log.now))


def remove(app: App, subject: str, stamp: Stamp) -> None:
    with app.log.transaction() as log:
        log.append(*decide.remove(log.of(Passkeys).keyring(), subject, stamp, _is_landing(log), log.now))


def forget_all(app: App, stamp: Stamp) -> None:
    with app.log.transaction() as log:
        log.append(*decide.forget_all(log.of(Passkeys).keyring(), stamp, _is_landing(log), log.now))


def _is_landing(view: View) -> bool:
    return bool(view.of(Receipts).unfinished.range(limit=1))
