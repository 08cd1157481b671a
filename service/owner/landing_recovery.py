"""Moving the target and importing the receipts. A landing and the recovery of a crashed one take this same path."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from msgspec.structs import replace

from remit.domain.chain import Head
from remit.domain.landing import decide, presses, trailers, warnings
from remit.domain.landing.events import LandingQueued, Receipt, Way
from remit.domain.landing.merged_work import close_carried
from remit.domain.log.events import LogCreated
from remit.domain.refusals import Refusal
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.landing_queue import LandingQueue
from remit.projections.passkeys import Passkeys
from remit.projections.receipts import Receipts, UnfinishedLanding
from remit.service.app import App
from remit.service.brains.binding import primary_root, sight_from
from remit.service.brains.proof import clones_of
from remit.service.missions.lifecycle import append_events
from remit.service.missions.subjects import commit_subject, issue_of
from remit.service.owner.carried_work import carried_work
from remit.service.ports.log import View

Stamps = Sequence[UnfinishedLanding]
"""Those of one batch, in the order of their commits."""


def recover_landings(app: App) -> list[Refusal]:
    """Finish or void every landing that a crash cut short, and say what stood in the way."""
    refusals = []
    for brain_id in {each.stamped.brain_id for each in _unfinished(app)}:
        try:
            with app.landings.lock(brain_id):
                recover_brain(app, brain_id)
        except Refusal as refusal:
            refusals.append(refusal)
    with app.log.read() as view:
        is_any_orphaned = bool(orphaned(app, view))
    if is_any_orphaned:
        with app.log.transaction() as log:
            for each in orphaned(app, log):
                cause = presses.cut_short(landed=log.of(Receipts).landing(each.mission_id).imported is not None)
                log.append(presses.refuse(log.of(Board)[each.mission_id], each.commit, each.verb, cause, log.now))
    return refusals


def recover_brain(app: App, brain_id: str) -> None:
    """Finish or void a brain's landings. Call it under the brain's lock: any that is unfinished then has crashed."""
    for _, batch in groupby(_unfinished(app, brain_id), lambda each: decide.batch_of(each.stamped)):
        stamps = list(batch)
        with app.log.read() as view:
            brain, keyring = view.of(Brains)[brain_id], view.of(Passkeys).keyring()
        app.landings.settle(primary_root(app, brain))  # First, so that a stamp that is voided leaves nothing changed.
        if forgery := decide.forgery_in([each.stamped for each in stamps], keyring):
            _void(app, stamps, forgery)
            continue
        try:
            finish(app, stamps, crashed=True)
        except Refusal:
            if stamps[0] in _unfinished(app, brain_id):
                raise


def stamps_of(app: App, mission_ids: Iterable[str]) -> Stamps:
    with app.log.read() as view:
        return [view.of(Receipts).unfinished[name] for name in mission_ids]


def finish(app: App, stamps: Stamps, *, crashed: bool = False) -> dict[str, Receipt]:
    """Move the target once, unless the stamps are in it already, and import their receipts together."""
    first, receipts = stamps[0].stamped, {}
    with app.log.read() as view:
        brain = view.of(Brains)[first.brain_id]
    root, clones, onto = primary_root(app, brain), clones_of(app, brain), first.onto or first.old_tip
    carried = carried_work(app, root, clones, [each.stamped for each in stamps])
    try:
        commits = (_found(app, root, stamps) if crashed else []) or _move_target(app, root, stamps)
    except Refusal as refusal:
        if not decide.must_wait(refusal, crashed=crashed):
            _void(app, stamps, refusal)
        raise
    signs = app.repositories.wants_signatures(root)
    for each, parent, commit in zip(stamps, (onto, *commits), commits, strict=False):
        receipt, added = each.stamped.receipt, app.previews.commits(root, clones, commit, parent) if signs else ()
        lasting = (*receipt.warnings, *warnings.unsigned(added))
        receipts[each.stamped.mission_id] = replace(receipt, landed_commit=commit, warnings=lasting)
    with app.log.transaction() as log:
        for each in stamps:
            mission = log.of(Board)[name := each.stamped.mission_id]
            if name in receipts:
                append_events(log, name, *decide.import_receipt(mission, receipts[name], first.stamp, log.now))
            else:
                log.append(*decide.void(each.stamped, mission, decide.taken_off(each.stamped), log.now))
        for name, tree, carrier in carried:
            if carrier.mission_id in receipts:
                append_events(log, name, *close_carried(log.of(Board)[name], tree, carrier, log.now))
    return receipts


def _move_target(app: App, root: str, stamps: Stamps) -> list[str]:
    first, commits = stamps[0].stamped, list[str]()
    assert first.receipt.target is not None
    tip = first.onto or first.old_tip
    for each in stamps:
        stamped, receipt = each.stamped, each.stamped.receipt
        message = _message(app, each)
        parents, author_of = ((tip,), receipt.commit) if receipt.way is Way.SQUASHED else ((tip, receipt.commit), None)
        commits.append(tip := app.landings.commit(root, stamped.tree or receipt.tree, parents, message, author_of))
    app.landings.advance(root, first.receipt.target, first.old_tip, tip)
    return commits


def _message(app: App, unfinished: UnfinishedLanding) -> str:
    with app.log.read() as view:
        mission = view.of(Board)[name := unfinished.stamped.mission_id]
        issue = issue_of(view, mission) if sight_from(view, mission.brain_id).shows(name) else None
        subject = commit_subject(app, view, name)
    return trailers.commit_message(subject, issue, name, *_place_of(app, unfinished))


def _found(app: App, root: str, stamps: Stamps) -> list[str]:
    """Find the commits of a batch on the target by their trailers. The owner may since have taken the last ones off."""
    commits = []
    for each in stamps:
        trailer, target = trailers.log_trailer(*_place_of(app, each)), each.stamped.receipt.target
        assert target is not None
        if not (holding := app.previews.commits_saying(root, trailer, target)):
            break
        commits.append(holding[-1])
    return commits


def _place_of(app: App, unfinished: UnfinishedLanding) -> tuple[str, Head]:
    """Give the log's id, and its head at a stamp."""
    with app.log.read(unfinished.position) as then:
        first = then.event(1)
        assert isinstance(first, LogCreated)
        return first.log_id, then.head


def _void(app: App, stamps: Stamps, refusal: Refusal) -> None:
    with app.log.transaction() as log:
        for each in stamps:
            log.append(*decide.void(each.stamped, log.of(Board)[each.stamped.mission_id], refusal, log.now))


def _unfinished(app: App, brain_id: str | None = None) -> list[UnfinishedLanding]:
    with app.log.read() as view:
        every = sorted(view.of(Receipts).unfinished.range(), key=lambda each: each.position)
    return [each for each in every if each.stamped.host == app.host and brain_id in (None, each.stamped.brain_id)]


def orphaned(app: App, view: View) -> list[LandingQueued]:
    """List the candidates that were queued, and not yet stamped, by a Hall of this host that has died."""
    queued = (press.queued for press in view.of(LandingQueue).presses.range() if press.queued)
    unstamped = (each for each in queued if not view.of(Receipts).landing(each.mission_id).unfinished)
    return [each for each in unstamped if app.processes.has_ended(each.process)]
