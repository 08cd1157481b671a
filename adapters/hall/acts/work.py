"""The owner's acts that start, answer or stop work."""

from remit.adapters.hall.acts.request import ActRequest
from remit.adapters.hall.jobs import NO_NOTICE, Notice
from remit.adapters.phrases import refusal_line
from remit.domain.attempts.events import Role
from remit.domain.stamps import Act, Stamp, Verb
from remit.domain.wording import counted
from remit.service.attempts import ready_gates
from remit.service.owner import (
    attempts,
    gated_landing,
    landing,
    left_edits,
)
from remit.service.plans import running as plans
from remit.service.queries.home_status import mission_title


def gate(request: ActRequest) -> Notice:
    candidate = landing.gate_newest(request.app, request.subject, request.stop)
    return Notice(f"The gate is green on {candidate.commit[:8]}, which is now the candidate.")


def gate_ready(request: ActRequest) -> Notice:
    refused = ready_gates.gate_shown(request.app, request.stamp)
    causes = tuple(f"{mission.title}: {refusal_line(refusal)}" for mission, refusal in refused)
    return Notice(f"Gating {counted(len(request.stamp.subjects) - len(refused), 'mission')}.", causes, good=not refused)


def gate_and_land(request: ActRequest) -> Notice:
    request.parts(2)
    for _, refusal in ready_gates.gate_shown(request.app, request.stamp):
        raise refusal
    return _land_if_green(request, request.stamp)


def commit_edits(request: ActRequest) -> Notice:
    mission, _ = left_edits.commit_and_gate(request.app, request.stamp.subjects, request.typed["text"])
    return Notice(f"Committed on the branch {mission.branch}. If the gate is green, you can land it here.")


def commit_and_land(request: ActRequest) -> Notice:
    gated_landing.require_unsigned(request.stamp)
    mission, commit = left_edits.commit_and_gate(request.app, request.stamp.subjects, request.typed["text"])
    return _land_if_green(request, gated_landing.for_commit(request.stamp, mission, commit))


def _land_if_green(request: ActRequest, stamp: Stamp) -> Notice:
    """Return at once. It waits for its gate in a lane of its own, so that other landings go on meanwhile."""
    app, jobs = request.app, request.hall.jobs

    def land() -> Notice:
        gated_landing.land_if_green(app, stamp, jobs.closing.is_set)
        return NO_NOTICE

    if (subject := stamp.subjects[0]) not in jobs.busy_with(in_turn=True):
        with app.log.read() as view:
            title = mission_title(view, subject.partition(":")[0])
        jobs.start_in_turn(subject, Act(Verb.GATE_AND_LAND, stamp.subjects), land, title)
    return NO_NOTICE


def spawn(request: ActRequest) -> Notice:
    mission_id, runner_id = request.parts(2)
    attempts.spawn(request.app, mission_id, runner_id, request.stamp)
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
