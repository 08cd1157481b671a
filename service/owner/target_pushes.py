"""Land and push: a batch of the landing queue, and then one push of the target."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from remit.domain.landing.batches import Batch
from remit.domain.landing.events import Receipt
from remit.domain.landing.merged_work import names_merged_work
from remit.domain.missions.state import Mission
from remit.domain.pushes import decide
from remit.domain.refusals import Refusal
from remit.domain.stamps import Stamp, Verb
from remit.service.app import App
from remit.service.owner import landing
from remit.service.owner.send_push import refusal_on_cards, send
from remit.service.ports.processes import Stop
from remit.service.queries.outgoing import Outgoing
from remit.service.queries.target_push import leaving_with, shown_missions


class PushedBatch(NamedTuple):
    batch: Batch
    missions: list[Mission]
    shown: Outgoing


def queue(app: App, subjects: Sequence[str], stamp: Stamp) -> list[PushedBatch]:
    """Queue the candidates among `subjects`. The others name each brain's push, which must still be as it was shown."""
    candidates = [each for each in subjects if each.startswith("msn_") and not names_merged_work(each)]
    with app.log.read() as view:
        missions = shown_missions(view, candidates)
        shown = {brain_id: leaving_with(app, view, each) for brain_id, each in missions.items()}
    decide.require_signed({brain_id: each.push for brain_id, each in shown.items()}, subjects)
    batches = landing.queue(app, candidates, stamp, Verb.LAND_AND_PUSH)
    return [
        PushedBatch(each, [m for m in missions[each.brain_id] if m.mission_id in each.subjects], shown[each.brain_id])
        for each in batches
    ]


def land_and_push(app: App, queued: PushedBatch, stop: Stop | None = None) -> None:
    """Land a batch and push it. Each outcome is recorded on its mission's card."""
    with suppress(Refusal):
        with refusal_on_cards(app, Verb.LAND_AND_PUSH, queued.missions, decide.before_landing):
            leaving = _after_a_fetch(app, queued, stop)
        outcomes = landing.land(app, queued.batch, stop)
        receipts = {name: each for name, each in outcomes.items() if isinstance(each, Receipt)}
        if landed := [each for each in queued.missions if each.mission_id in receipts]:
            with refusal_on_cards(app, Verb.LAND_AND_PUSH, landed, decide.after_landing):
                commit = _push(app, queued.batch, leaving, list(receipts.values()), stop)
            with app.log.transaction() as log:
                log.append(*(decide.record_pushed(each, leaving.push, commit, log.now) for each in landed))


def _after_a_fetch(app: App, queued: PushedBatch, stop: Stop | None) -> Outgoing:
    """Fetch, and refuse now what would else be refused only once the work has landed."""
    source, shown = queued.shown.source, queued.shown.push
    app.remotes.fetch(source.root, source.target, stop)
    decide.require_pushable_target(app.repositories.target_tips(source.root, source.target))
    with app.log.read() as view:
        leaving = leaving_with(app, view, queued.missions)
    decide.require_shown(shown, leaving.push.commits)
    return replace(leaving, push=shown)


def _push(app: App, batch: Batch, leaving: Outgoing, receipts: Sequence[Receipt], stop: Stop | None) -> str:
    """Push the batch's last commit, and none that the target has gained since. With no commit, push the target."""
    root, target, push = leaving.source.root, leaving.source.target, leaving.push
    made = [each.landed_commit for each in receipts if each.landed_commit]
    commit = app.remotes.last_of(root, made) if made else app.repositories.target_tips(root, target).newest
    assert commit is not None
    with app.log.transaction() as log:
        log.append(decide.stamp_target_push(batch.brain_id, push, commit, batch.stamp, log.now))
    send(app, leaving, commit, push.branch, stop, made)
    return commit
