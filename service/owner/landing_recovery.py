"""From a stamp to its receipt. A landing and the healing of a crashed one take this same path."""

from msgspec.structs import replace

from remit.domain.authority import covers
from remit.domain.landing import trailers
from remit.domain.landing.events import LandingVoided, Receipt, ReceiptImported, Way
from remit.domain.log.events import LogCreated
from remit.domain.missions.letters import Draft, Phase, Seat
from remit.domain.passkeys.keyring import flaw_in
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.passkeys import Passkeys
from remit.projections.receipts import Receipts, Unfinished
from remit.service.app import App
from remit.service.brains.binding import primary_root
from remit.service.missions.lifecycle import append_letter
from remit.service.ports.log import Transaction


def heal(app: App) -> list[Refusal]:
    """Finish or void every landing that a crash cut short, and say what stood in the way."""
    refusals = []
    for brain_id in {each.stamped.brain_id for each in _unfinished(app)}:
        try:
            with app.landings.turn(brain_id):
                finish_all(app, brain_id)
        except Refusal as refusal:
            refusals.append(refusal)
    return refusals


def finish_all(app: App, brain_id: str) -> None:
    """Call it in the brain's turn: any landing that is unfinished then has crashed."""
    for unfinished in _unfinished(app, brain_id):
        if not _is_owners(app, unfinished):
            _void(app, unfinished, Code.PASSKEY_REQUIRED)
            continue
        try:
            finish(app, unfinished, crashed=True)
        except Refusal:
            if unfinished in _unfinished(app, brain_id):
                raise


def finish(app: App, unfinished: Unfinished, *, crashed: bool = False) -> Receipt:
    stamped, receipt = unfinished.stamped, unfinished.stamped.receipt
    assert receipt.target is not None
    with app.log.read(unfinished.position) as then:
        head, first = then.head, then.event(1)
        title = then.present.of(Board)[stamped.mission_id].title
        root = primary_root(app, then.present.of(Brains)[stamped.brain_id])
    assert isinstance(first, LogCreated)

    found = app.previews.bodies(root, trailers.log_trailer(first.log_id, head), receipt.target) if crashed else {}
    landed = next(reversed(found), None)
    if landed is None:
        squash = receipt.way is Way.SQUASHED
        parents = (stamped.old_tip,) if squash else (stamped.old_tip, receipt.commit)
        message = trailers.commit_message(title, stamped.mission_id, first.log_id, head)
        try:
            landed = app.landings.commit(root, receipt.tree, parents, message, receipt.commit if squash else None)
            app.landings.advance(root, receipt.target, stamped.old_tip, landed)
        except Refusal as refusal:
            # Behind a lock that a crash left, the files may already have changed. That stamp must wait, not lapse.
            if not (crashed and "lock" in refusal.evidence):
                _void(app, unfinished, refusal.code)
            raise
    receipt = replace(receipt, landed_commit=landed)
    with app.log.transaction() as log:
        import_receipt(app, log, stamped.mission_id, receipt, stamped.stamp)
    return receipt


def import_receipt(app: App, log: Transaction, mission_id: str, receipt: Receipt, stamp: Stamp) -> None:
    """If a newer candidate came while git worked, the mission goes on waiting with that one."""
    mission = log.of(Board)[mission_id]
    log.append(ReceiptImported(mission_id, mission.brain_id, receipt, stamp, at=log.now))
    if mission.candidate and mission.candidate.commit == receipt.commit:
        append_letter(app, log, mission_id, Draft(Phase.LANDED, seat=Seat.ORACLE), stamp=stamp)


def _is_owners(app: App, unfinished: Unfinished) -> bool:
    """Any program of this user can append an event, and the Hall must not merge on its say-so."""
    stamped = unfinished.stamped
    with app.log.read() as view:
        flaw = flaw_in(stamped.stamp, view.of(Passkeys).keyring())
    return flaw is None and (stamped.stamp.signature is None or covers(stamped.stamp.act, stamped))


def _void(app: App, unfinished: Unfinished, cause: Code) -> None:
    with app.log.transaction() as log:
        log.append(LandingVoided(unfinished.stamped.mission_id, unfinished.stamped.brain_id, cause, at=log.now))


def _unfinished(app: App, brain_id: str | None = None) -> list[Unfinished]:
    with app.log.read() as view:
        every = view.of(Receipts).unfinished.range()
    return [each for each in every if each.stamped.host == app.host and brain_id in (None, each.stamped.brain_id)]
