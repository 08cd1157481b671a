"""The owner's acts on finished work: landing it, pushing it, turning it down, and tidying after it."""

from collections.abc import Iterable
from functools import partial

from remit.adapters.hall.acts.request import ActRequest
from remit.adapters.hall.jobs import NO_NOTICE, Notice
from remit.adapters.hall.review_fields import review_in
from remit.adapters.hall.state import Hall
from remit.adapters.phrases import pull_request_line, refusal_line
from remit.domain.landing.batches import Batch
from remit.domain.landing.merged_work import names_merged_work
from remit.domain.missions.events import RequestOutcome
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Act, Verb
from remit.domain.wording import counted
from remit.service import tidying
from remit.service.owner import (
    declining,
    landing,
    merged_work,
    pull_requests,
    repeated_pushes,
    target_pushes,
)


def enqueue(request: ActRequest, *, verb: Verb) -> Notice:
    """Put the candidates in the landing queue, and return at once. Each outcome is an event on its mission's card."""
    queued = request.hall.jobs.busy_with(in_turn=True)
    subjects = [each for each in request.stamp.subjects if each not in queued]
    land_in_turn(request.hall, landing.queue(request.app, subjects, request.stamp, verb))
    return NO_NOTICE


def land_in_turn(hall: Hall, batches: Iterable[Batch]) -> None:
    def land(batch: Batch) -> Notice:
        landing.land(hall.app, batch, hall.jobs.closing.is_set)
        return NO_NOTICE

    for batch in batches:
        hall.jobs.start_in_turn(batch.brain_id, Act(batch.verb, tuple(batch.subjects.values())), partial(land, batch))


def stamp(request: ActRequest) -> Notice:
    """Close merged work at once, since it needs no gate. A candidate takes its turn in the queue."""
    if not all(map(names_merged_work, subjects := request.stamp.subjects)):
        return enqueue(request, verb=Verb.STAMP)
    refused = merged_work.close_all(request.app, subjects, request.stamp)
    causes = tuple(f"{mission.title}: {refusal_line(refusal)}" for mission, refusal in refused)
    return Notice(f"Stamped {counted(len(subjects) - len(refused), 'merged mission')}.", causes, good=not refused)


def land_and_push(request: ActRequest) -> Notice:
    """As `enqueue`, with a push at the end of each batch."""
    app, jobs = request.app, request.hall.jobs

    def land(queued: target_pushes.PushedBatch) -> Notice:
        target_pushes.land_and_push(app, queued, request.stop)
        return NO_NOTICE

    if set(jobs.busy_with(in_turn=True)).intersection(request.stamp.subjects):
        raise Refusal(Code.TARGET_BUSY, "One of these is in the landing queue already.", "The tray shows how it goes.")
    for each in target_pushes.queue(app, request.stamp.subjects, request.stamp):
        act = Act(Verb.LAND_AND_PUSH, tuple(each.batch.subjects.values()))
        jobs.start_in_turn(each.batch.brain_id, act, partial(land, each))
    return NO_NOTICE


def push_again(request: ActRequest) -> Notice:
    push = repeated_pushes.push_again(request.app, request.subject, request.stamp, request.stop)
    return Notice(f"Pushed to {push.remote}/{push.branch}.")


def clear_refusal(request: ActRequest) -> Notice:
    landing.dismiss_refusal(request.app, request.subject, request.stamp)
    return NO_NOTICE


def open_pull_request(request: ActRequest) -> Notice:
    title, body = request.typed["title"], request.typed["text"]
    try:
        opened = pull_requests.open_request(request.app, request.subject, title, body, request.stamp, request.stop)
    except Refusal as refusal:  # A stale page is refused before its text is recorded.
        refusal.evidence["your_text"] = f"{title}\n\n{body}"
        raise
    return Notice(pull_request_line(opened), page=None if opened.outcome is RequestOutcome.PUSHED else "/")


def send_back(request: ActRequest) -> Notice:
    note, comments = review_in(request.typed)
    declining.send_back(request.app, request.subject, note, request.stamp, comments)
    request.hall.drafts.forget(request.subject, request.typed)
    return Notice("Sent back. The next agent on its branch hears why.", page="/")


def reject(request: ActRequest) -> Notice:
    declining.reject(request.app, request.subject, request.typed["note"], request.stamp)
    request.hall.drafts.forget(request.subject, {"note": request.typed["note"]})
    return Notice("Rejected. Its branch is kept.")


def tidy(request: ActRequest) -> Notice:
    removed = [item for each in tidying.remove_shown(request.app, request.stamp) for item in each.removed]
    stayed = len(request.stamp.subjects) - len(removed)
    rest = f" {stayed:,} had changed, or could not go." if stayed else ""
    lines = (f"{each.kind} `{each.name}`" + (f", at `{each.commit}`" if each.commit else "") for each in removed)
    return Notice(f"Removed {counted(len(removed), 'item')}.{rest}", tuple(lines), good=not stayed)
