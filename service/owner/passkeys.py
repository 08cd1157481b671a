"""Adding, removing and forgetting passkeys."""

from collections.abc import Iterator
from contextlib import contextmanager

from remit.domain.passkeys.events import PasskeyAdded, PasskeyRemoved, PasskeysForgotten
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp
from remit.projections.passkeys import Passkeys
from remit.projections.receipts import Receipts
from remit.service.app import App
from remit.service.owner.stamping import require_signed
from remit.service.ports.log import Transaction


def add(app: App, credential_id: str, public_key: str, stamp: Stamp) -> None:
    with _changing(app) as log:
        require_signed(log, stamp)
        if all(key.credential_id != credential_id for key in log.of(Passkeys).keyring().passkeys):
            log.append(PasskeyAdded(stamp, credential_id, public_key, at=log.now))


def remove(app: App, subject: str, stamp: Stamp) -> None:
    with _changing(app) as log:
        require_signed(log, stamp)
        for key in log.of(Passkeys).keyring().passkeys:
            if key.subject == subject:
                log.append(PasskeyRemoved(stamp, key.credential_id, at=log.now))


def forget_all(app: App, stamp: Stamp) -> None:
    with _changing(app) as log:
        if log.of(Passkeys).keyring().passkeys:
            log.append(PasskeysForgotten(stamp, at=log.now))


@contextmanager
def _changing(app: App) -> Iterator[Transaction]:
    """A receipt bears its landing's stamp, which must still fit the passkeys by then."""
    with app.log.transaction() as log:
        if log.of(Receipts).unfinished.range(limit=1):
            raise Refusal(Code.TARGET_BUSY, "A landing is under way.", "Let it finish first.")
        yield log
