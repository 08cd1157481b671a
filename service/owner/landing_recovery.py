"""Moving the target and importing the receipt. A landing and the recovery of a crashed one take this same path."""

from msgspec.structs import replace

from remit.domain.landing import decide, trailers, warnings
from remit.domain.landing.events import Receipt, Way
from remit.domain.log.events import LogCreated
from remit.domain.refusals import Refusal
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.passkeys import Passkeys
from remit.projections.receipts import Receipts, UnfinishedLanding
from remit.service.app import App
from remit.service.brains.binding import primary_root
from remit.service.brains.proof import clones_of
from remit.service.memory.isolation import title_of
from remit.service.missions.lifecycle import append_events


def recover_landings(app: App) -> list[Refusal]:
    """Finish or void every landing that a crash cut short, and say what stood in the way."""
    refusals = []
    for brain_id in {each.stamped.brain_id for each in _unfinished(app)}:
        try:
            with app.landings.lock(brain_id):
                recover_brain(app, brain_id)
        except Refusal as refusal:
            refusals.append(refusal)
    return refusals


def recover_brain(app: App, brain_id: str) -> None:
    """Finish or void a brain's landings. Call it under the brain's lock: any that is unfinished then has crashed."""
    for unfinished in _unfinished(app, brain_id):
        with app.log.read() as view:
            brain = view.of(Brains)[brain_id]
        app.landings.settle(primary_root(app, brain))  # First, so that a stamp that is voided leaves nothing changed.
        with app.log.transaction() as log:
            if voided := decide.void_if_forged(unfinished.stamped, log.of(Passkeys).keyring(), log.now):
                log.append(*voided)
                continue
        try:
            finish(app, unfinished, crashed=True)
        except Refusal:
            if unfinished in _unfinished(app, brain_id):
                raise


def finish(app: App, unfinished: UnfinishedLanding, *, crashed: bool = False) -> Receipt:
    """Move the target, unless the stamp is in it already, and import the receipt."""
    stamped, receipt = unfinished.stamped, unfinished.stamped.receipt
    assert receipt.target is not None
    with app.log.read(unfinished.position) as then:
        head, first = then.head, then.event(1)
        title = title_of(then.present, then.present.of(Board)[stamped.mission_id])
        brain = then.present.of(Brains)[stamped.brain_id]
    root, clones = primary_root(app, brain), clones_of(app, brain)
    assert isinstance(first, LogCreated)

    found = app.previews.bodies(root, trailers.log_trailer(first.log_id, head), receipt.target) if crashed else {}
    landed, onto = next(reversed(found), None), stamped.onto or stamped.old_tip
    if landed is None:
        squash = receipt.way is Way.SQUASHED
        parents = (onto,) if squash else (onto, receipt.commit)
        message = trailers.commit_message(title, stamped.mission_id, first.log_id, head)
        try:
            landed = app.landings.commit(root, receipt.tree, parents, message, receipt.commit if squash else None)
            app.landings.advance(root, receipt.target, stamped.old_tip, landed)
        except Refusal as refusal:
            with app.log.transaction() as log:
                log.append(*decide.void_if_refused(stamped, refusal, log.now, crashed=crashed))
            raise
    added = app.previews.commits(root, clones, landed, onto) if app.repositories.wants_signatures(root) else ()
    receipt = replace(receipt, landed_commit=landed, warnings=(*receipt.warnings, *warnings.unsigned(added)))
    with app.log.transaction() as log:
        events = decide.import_receipt(log.of(Board)[stamped.mission_id], receipt, stamped.stamp, log.now)
        append_events(log, stamped.mission_id, *events)
    return receipt


def _unfinished(app: App, brain_id: str | None = None) -> list[UnfinishedLanding]:
    with app.log.read() as view:
        every = view.of(Receipts).unfinished.range()
    return [each for each in every if each.stamped.host == app.host and brain_id in (None, each.stamped.brain_id)]
