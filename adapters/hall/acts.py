"""What each of the owner's buttons does. By the time one runs, its request and its stamp are proven."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from remit.adapters.hall.jobs import NO_NOTICE, Notice
from remit.adapters.hall.review_fields import review_in
from remit.adapters.hall.state import Hall
from remit.adapters.phrases import pull_request_line, refusal_line
from remit.domain.attempts.events import Role
from remit.domain.landing.batches import Batch
from remit.domain.landing.merged_work import names_merged_work
from remit.domain.missions.events import RequestOutcome
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Act, Stamp, Verb
from remit.domain.wording import counted
from remit.service import tidying
from remit.service.app import App
from remit.service.attempts import ready_gates
from remit.service.owner import (
    arming,
    attempts,
    declining,
    erasure,
    landing,
    landing_refusals,
    merged_work,
    passkeys,
    pull_requests,
    repeated_pushes,
    reports,
    rulings,
    target_pushes,
)
from remit.service.plans import running as plans
from remit.service.queries.runner_work import why_waiting


@dataclass(frozen=True)
class ActRequest:
    hall: Hall
    stamp: Stamp
    typed: Mapping[str, str]
    """The form's free text."""

    @property
    def app(self) -> App:
        return self.hall.app

    @property
    def subject(self) -> str:
        if len(self.stamp.subjects) != 1:
            raise Refusal(Code.INVALID_INPUT, "This act takes one subject.", "Reload the page.")
        return self.stamp.subjects[0]

    def choice(self, name: str) -> str:
        """Give what was chosen beside the button, from the stamp itself, so that no choice goes unsigned."""
        return dict(self.stamp.act.choices if self.stamp.act else ()).get(name, "")

    def parts(self, count: int) -> list[str]:
        if len(parts := self.subject.split(":")) != count:
            raise Refusal(Code.INVALID_INPUT, "That is no subject of this act.", "Reload the page.")
        return parts


def enqueue(request: ActRequest, *, verb: Verb) -> Notice:
    """Put the candidates in the landing queue, and return at once. Each outcome is an event on its mission's card."""
    app, jobs = request.app, request.hall.jobs

    def land(batch: Batch) -> Notice:
        landing.land(app, batch, jobs.closing.is_set)
        return NO_NOTICE

    queued = jobs.busy_with(in_turn=True)
    for batch in landing.queue(
        app, [each for each in request.stamp.subjects if each not in queued], request.stamp, verb
    ):
        jobs.start_in_turn(batch.brain_id, Act(verb, tuple(batch.subjects.values())), partial(land, batch))
    return NO_NOTICE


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
        target_pushes.land_and_push(app, queued, jobs.closing.is_set)
        return NO_NOTICE

    if set(jobs.busy_with(in_turn=True)).intersection(request.stamp.subjects):
        raise Refusal(Code.TARGET_BUSY, "One of these is in the landing queue already.", "The tray shows how it goes.")
    for each in target_pushes.queue(app, request.stamp.subjects, request.stamp):
        act = Act(Verb.LAND_AND_PUSH, tuple(each.batch.subjects.values()))
        jobs.start_in_turn(each.batch.brain_id, act, partial(land, each))
    return NO_NOTICE


def push_again(request: ActRequest) -> Notice:
    push = repeated_pushes.push_again(request.app, request.subject, request.stamp, request.hall.jobs.closing.is_set)
    return Notice(f"Pushed to {push.remote}/{push.branch}.")


def clear_refusal(request: ActRequest) -> Notice:
    landing_refusals.dismiss(request.app, request.subject, request.stamp)
    return NO_NOTICE


def open_pull_request(request: ActRequest) -> Notice:
    title, body, stop = request.typed["title"], request.typed["text"], request.hall.jobs.closing.is_set
    try:
        opened = pull_requests.open_request(request.app, request.subject, title, body, request.stamp, stop)
    except Refusal as refusal:  # A stale page is refused before its text is recorded.
        refusal.evidence["your_text"] = f"{title}\n\n{body}"
        raise
    return Notice(pull_request_line(opened), page=None if opened.outcome is RequestOutcome.PUSHED else "/")


def gate(request: ActRequest) -> Notice:
    candidate = landing.gate_newest(request.app, request.subject, request.hall.jobs.closing.is_set)
    return Notice(f"The gate is green on {candidate.commit[:8]}, which is now the candidate.")


def gate_ready(request: ActRequest) -> Notice:
    refused = ready_gates.gate_shown(request.app, request.stamp)
    causes = tuple(f"{mission.title}: {refusal_line(refusal)}" for mission, refusal in refused)
    return Notice(f"Gating {counted(len(request.stamp.subjects) - len(refused), 'mission')}.", causes, good=not refused)


def send_back(request: ActRequest) -> Notice:
    note, comments = review_in(request.typed)
    declining.send_back(request.app, request.subject, note, request.stamp, comments)
    request.hall.drafts.forget(request.subject, request.typed)
    return Notice("Sent back. The next agent on its branch hears why.", page="/")


def reject(request: ActRequest) -> Notice:
    declining.reject(request.app, request.subject, request.typed["note"], request.stamp)
    request.hall.drafts.forget(request.subject, {"note": request.typed["note"]})
    return Notice("Rejected. Its branch is kept.")


def ratify(request: ActRequest) -> Notice:
    done = rulings.ratify(request.app, request.stamp.subjects, request.stamp)
    stale = (f"{each.title} ({each.mission_id}) is now stale, and must be gated again." for each in done.made_stale)
    disarmed = ["A gate has changed, so the brain is no longer armed."] if done.disarmed else []
    return Notice(f"Ratified {', '.join(done.names)}.", (*stale, *disarmed))


def decline(request: ActRequest) -> Notice:
    block = rulings.decline(request.app, request.subject, request.stamp)
    return Notice(f"Declined. {block.name} {'stays as it was' if block.ratified else 'is off the map'}.")


def arm(request: ActRequest) -> Notice:
    (brain_id, runner_id, shown), gates = request.parts(3), request.choice("gate") == "ready"
    arming.arm(request.app, brain_id, runner_id, shown, request.stamp, gates=gates)
    starts = " The sweep now starts this brain's charters." if runner_id else ""
    return Notice(f"Armed.{starts}{' Work is now gated when its agent stops.' if gates else ''}")


def disarm(request: ActRequest) -> Notice:
    arming.disarm(request.app, request.subject, request.stamp)
    return Notice("Disarmed. Charters now wait on the board, and nothing is gated by itself.")


def spawn(request: ActRequest) -> Notice:
    mission_id, runner_id = request.parts(2)
    arming.spawn(request.app, mission_id, runner_id, request.stamp)
    return Notice("The attempt is queued, and starts as soon as there is room.")


def start_plan(request: ActRequest) -> Notice:
    (plan_id, shown), budget = request.parts(2), request.choice("budget_usd")
    runner_id, budget_usd = (
        request.choice("runner").partition(":")[0],
        None if budget in ("", "none") else float(budget),
    )
    plans.order_plan(request.app, plan_id, runner_id, budget_usd, shown, request.stamp)
    return Notice("Started. Each task begins when those before it have their candidates.")


def stop_plan(request: ActRequest) -> Notice:
    plans.stop_plan(request.app, request.subject, None, request.stamp)
    return Notice("Stopped. The work so far is kept, and Start goes on with it.")


def answer(request: ActRequest) -> Notice:
    mission_id, attempt_id = request.parts(2)
    attempts.answer(request.app, mission_id, attempt_id, request.typed["text"], request.stamp)
    return Notice("Answered. The next sweep lets the agent go on.")


def stop(request: ActRequest) -> Notice:
    mission_id, attempt_id = request.parts(2)
    role = attempts.stop(request.app, mission_id, attempt_id, request.stamp)
    then = {Role.JUDGE: "The judge abstains.", Role.GATE: "That commit is not gated again by itself."}
    return Notice(f"Stopped. {then.get(role, 'Its work stays on its branch, for a retry.')}")


def charter(request: ActRequest) -> Notice:
    app, (brain_id, _, block_id) = request.app, request.choice("place").partition(":")
    outcomes = list(
        reports.charter_each(app, request.stamp.subjects, request.stamp, brain_id or None, block_id or None)
    )
    refused = {
        name: each for name, each in zip(request.stamp.subjects, outcomes, strict=True) if isinstance(each, Refusal)
    }
    if not (missions := [each for each in outcomes if isinstance(each, Mission)]):
        raise next(iter(refused.values()))
    with app.log.read() as view:
        waits = dict.fromkeys(wait.message for each in missions if (wait := why_waiting(app, view, each)))
    text = f"Chartered {f'as {missions[0].mission_id}' if len(outcomes) == 1 else counted(len(missions), 'report')}."
    details = (f"Report {name} was refused, {refusal_line(each)}" for name, each in refused.items())
    return Notice(text, (*details, *waits), good=not refused)


def dismiss(request: ActRequest) -> Notice:
    reports.dismiss(request.app, request.subject, request.stamp)
    return Notice("Dismissed. The sweep will leave it alone.")


def rule_on_claim(request: ActRequest, *, holds: bool) -> Notice:
    rulings.rule_on_claim(request.app, request.subject, request.stamp, holds=holds)
    return Notice("The claim is verified." if holds else "The claim is marked wrong, and rides no more packets.")


def lift_isolation(request: ActRequest) -> Notice:
    rulings.lift_isolation(request.app, request.subject, request.stamp)
    return Notice("The isolation is lifted.")


def tidy(request: ActRequest) -> Notice:
    removed = [item for each in tidying.remove_shown(request.app, request.stamp) for item in each.removed]
    stayed = len(request.stamp.subjects) - len(removed)
    rest = f" {stayed:,} had changed, or could not go." if stayed else ""
    lines = (f"{each.kind} `{each.name}`" + (f", at `{each.commit}`" if each.commit else "") for each in removed)
    return Notice(f"Removed {counted(len(removed), 'item')}.{rest}", tuple(lines), good=not stayed)


def erase(request: ActRequest) -> Notice:
    erased = erasure.erase(request.app, request.typed["text"], request.subject, request.stamp)
    kept = (f"Kept in event {place.position}: {place.field} is neither text nor a command." for place in erased.kept)
    text = f"Erased from {counted(erased.events, 'event')} and {counted(len(erased.files), 'file')}. Out of reach:"
    return Notice(text, (*erased.unreached, *kept))


def add_passkey(request: ActRequest) -> Notice:
    passkeys.add(request.app, *request.hall.challenges.made(request.subject), request.typed["title"], request.stamp)
    return Notice("The passkey is enrolled. Every act now needs a passkey.")


def remove_passkey(request: ActRequest) -> Notice:
    passkeys.remove(request.app, request.subject, request.stamp)
    return Notice("The passkey is removed.")


def forget_passkeys(request: ActRequest) -> Notice:
    if not request.hall.passkey_lost:
        next_move = "If it is lost, start the Hall with `remit hall --lost-passkey`."
        raise Refusal(Code.PASSKEY_REQUIRED, "Only a passkey can remove a passkey.", next_move)
    passkeys.forget_all(request.app, request.stamp)
    request.hall.passkey_lost = False
    return Notice("Every passkey is forgotten, and each verification will say so. Add a new one now.")


ACTS: dict[Verb, Callable[[ActRequest], Notice]] = {
    Verb.LAND: partial(enqueue, verb=Verb.LAND),
    Verb.STAMP: stamp,
    Verb.CLEAR_REFUSAL: clear_refusal,
    Verb.LAND_AND_PUSH: land_and_push,
    Verb.PUSH_AGAIN: push_again,
    Verb.OPEN_PULL_REQUEST: open_pull_request,
    Verb.GATE: gate,
    Verb.GATE_READY: gate_ready,
    Verb.SEND_BACK: send_back,
    Verb.REJECT: reject,
    Verb.RATIFY: ratify,
    Verb.DECLINE: decline,
    Verb.ARM: arm,
    Verb.DISARM: disarm,
    Verb.SPAWN: spawn,
    Verb.START_PLAN: start_plan,
    Verb.STOP_PLAN: stop_plan,
    Verb.ANSWER: answer,
    Verb.STOP: stop,
    Verb.CHARTER: charter,
    Verb.DISMISS: dismiss,
    Verb.VERIFY_CLAIM: partial(rule_on_claim, holds=True),
    Verb.REFUTE_CLAIM: partial(rule_on_claim, holds=False),
    Verb.LIFT_ISOLATION: lift_isolation,
    Verb.TIDY: tidy,
    Verb.ERASE: erase,
    Verb.ADD_PASSKEY: add_passkey,
    Verb.REMOVE_PASSKEY: remove_passkey,
    Verb.FORGET_PASSKEYS: forget_passkeys,
}
