"""Starting and stopping a plan, and which of its tasks a start still covers."""

from collections.abc import Iterable

from remit.domain.attempts.events import Order, Role
from remit.domain.attempts.state import needs_work
from remit.domain.attempts.waits import Wait
from remit.domain.callers import Caller
from remit.domain.instants import Instant
from remit.domain.limits import clip, within
from remit.domain.missions.events import LetterPosted, MissionAssigned
from remit.domain.missions.letters import Letter, Phase
from remit.domain.missions.state import MAX_TITLE_BYTES, Mission
from remit.domain.plans import events
from remit.domain.plans.events import Mandate, PinnedRunner, PlanEvent, PlanTask, Terms
from remit.domain.plans.state import MAX_TASKS, Plan
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.arming import require_target
from remit.domain.runners.events import Runner
from remit.domain.stamp_choices import require_as_chosen
from remit.domain.stamps import Stamp, digest


def revision_of(mission_events: Iterable[object]) -> int:
    """Count the events that changed what a runner would be told. A runner's own packet only repeats that."""

    def changes_the_task(event: object) -> bool:
        if not isinstance(event, LetterPosted):
            return isinstance(event, MissionAssigned)
        letter = event.letter
        brings_packet = letter.delegation_id and not letter.runner_id
        brings_note = letter.phase is Phase.JUDGING and letter.note
        return bool(letter.title or brings_packet or brings_note or letter.synthetic)

    return sum(map(changes_the_task, mission_events))


def notes_for_runner(mission: Mission, letters: Iterable[Letter]) -> list[str]:
    """List what a runner would be told beside a task's title and brief, so that the owner sees all that is started."""
    notes = []
    for letter in letters:
        if letter.title and clip(letter.title, MAX_TITLE_BYTES) != " ".join(letter.title.split()):
            notes.append(letter.title)
        if letter.delegation_id and not (letter.runner_id or mission.retry_of):
            notes.append(f"It carries out the packet that `remit replay {letter.delegation_id}` shows.")
        if letter.phase is Phase.JUDGING and letter.note:
            notes.append(letter.note)
    return [*notes, "A letter made it a smoke test, so its work can never land."] if mission.synthetic else notes


def require_builder(runner: Runner) -> Runner:
    if not runner.spec.may_build:
        message = f"{runner.name} is a {runner.spec.capability}, and builds nothing."
        raise Refusal(Code.UNKNOWN_RUNNER, message, "Name a build-runner from `remit runner list`.")
    return runner


def pin(runner: Runner) -> PinnedRunner:
    return PinnedRunner(runner.runner_id, runner.name, runner.revision)


def propose(plan_id: str, brain_id: str, title: str, by: str | None, at: Instant) -> PlanEvent:
    return events.PlanProposed(plan_id, brain_id, title, by, at=at)


def add_task(plan: Plan, task: PlanTask, at: Instant) -> list[PlanEvent]:
    if plan.task(task.mission_id):
        return []
    within("plan", len(plan.tasks) + 1, MAX_TASKS, "tasks")
    return [events.TaskAdded(plan.plan_id, plan.brain_id, task, at=at)]


def start(plan: Plan, mandate: Mandate, shown: str | None, stamp: Stamp | None, at: Instant) -> list[PlanEvent]:
    """Start a plan, if its terms are still those whose digest was `shown`."""
    if shown is not None and shown != digest(mandate.terms):
        message = "The plan's tasks, runners or gate have changed since it was shown."
        raise Refusal(Code.STALE_SCOPE, message, f"Look at it again: `remit plan show {plan.plan_id}`.")
    if mandate.budget_usd is not None and not 0 <= mandate.budget_usd < float("inf"):
        raise Refusal(Code.INVALID_INPUT, "A budget is an amount of dollars.", "Give a number from 0 up.")
    if not mandate.terms.gates:
        raise Refusal(Code.NO_GATE_DERIVABLE, "The brain has no gate.", "Run `remit brain set --gate CMD`.")
    require_target(mandate.terms.target)
    started = events.PlanStarted(plan.plan_id, plan.brain_id, mandate, stamp, at=at)
    require_as_chosen(stamp, started)
    return [started]


def stop(plan: Plan, by: str | None, stamp: Stamp | None, at: Instant) -> list[PlanEvent]:
    return [events.PlanStopped(plan.plan_id, plan.brain_id, by, stamp, at=at)] if plan.mandate else []


def retry_task(
    plan: Plan, failed_id: str, had: int, retry_id: str, revision: int, caller: Caller, at: Instant
) -> list[PlanEvent]:
    """Put a retry in a failed task's place. An agent's retry would spend, so it waits for another start.

    `had` is the failed task's revision, and `revision` the retry's.
    """
    if plan.task(failed_id) is None:
        return []
    terms = plan.terms_of(failed_id)
    is_covered = terms is not None and terms.revision == had and not caller.marker
    return [
        events.TaskRetried(plan.plan_id, plan.brain_id, failed_id, retry_id, revision if is_covered else None, at=at)
    ]


def task_order(
    plan: Plan, mission: Mission, revision: int, today: Terms | None, runners: Iterable[Runner]
) -> Order | Wait | None:
    """Order a task's runner, or say why the plan's start does not cover the task. None if it was never started."""

    def until_started(code: str, cause: str) -> Wait:
        return Wait(code, cause, f"It waits for `remit plan start {plan.plan_id} --runner NAME`.")

    if (mandate := plan.mandate) is None:
        stopped = f"Its plan was stopped by {plan.stopped_by}." if plan.stopped_by else "Its plan is stopped."
        return until_started("plan_stopped", stopped) if plan.started_at else None
    if (terms := plan.terms_of(mission.mission_id)) is None:
        return until_started("not_started", "It was added after its plan was started.")
    if terms.revision != revision or mission.brain_id != plan.brain_id:
        return until_started("not_started", "It was changed after its plan was started.")
    if _is_taken_on(mission, since=plan.started_at):
        return until_started("not_started", f"{mission.agent or 'Someone'} has taken it on, and may still gate it.")
    then = mandate.terms
    if today and (set(today.gates) - set(then.gates) or (today.setup, today.target) != (then.setup, then.target)):
        return until_started("not_started", "A gate, the set-up or the target changed after its plan was started.")
    pinned = terms.runner or mandate.runner
    if (runner := next((each for each in runners if pin(each) == pinned), None)) is None:
        return until_started("not_started", f"The runner {pinned.runner} changed after its plan was started.")
    cap_usd, is_under_ceiling = runner.spec.max_cost_usd, mandate.budget_usd is None
    return Order(Role.BUILD, runner.runner_id, runner.name, cap_usd, is_under_ceiling, plan_id=plan.plan_id)


def _is_taken_on(mission: Mission, since: Instant | None) -> bool:
    """Whether a letter says that work on it has begun, though no runner wrote that: a runner's names its branch."""
    has_begun = needs_work(mission) and mission.phase is not Phase.JUDGING
    return has_begun and mission.branch is None and mission.updated_at > (since or "")
