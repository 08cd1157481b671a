"""One tick of the sweep: it plans its steps, then carries them out, and none of them can stop another."""

from collections.abc import Iterable, Iterator

from remit.domain.attempts.events import Role
from remit.domain.attempts.plan import Abandon, Drop, EndDeadRun, HoldBack, Start
from remit.domain.brains.sight import OWNERS_SIGHT, Sight
from remit.domain.callers import Caller
from remit.domain.sweep import plan
from remit.domain.values import Value
from remit.projections.board import Board
from remit.projections.home import Home
from remit.projections.reports import Reports
from remit.scheduler.outcome import Tick, withhold
from remit.service.app import App
from remit.service.attempts import tick as attempts
from remit.service.brains.binding import follow_origins, sight
from remit.service.missions.observation import BranchObserver
from remit.service.presences import live
from remit.service.reports import intake
from remit.service.reports.charters import FaultLocator
from remit.service.runners.arming import follow_armings
from remit.service.sweep import fetching, steps
from remit.service.sweep.pending_reports import PendingReports

GRACE_S = 1.0
"""Long enough to hear of a notification command that cannot start."""
PATIENCE_S = 60.0
_STEP_NAMES = {
    **dict.fromkeys((EndDeadRun, Abandon), "reap"),
    plan.Observe: "follow branches",
    plan.QueueGates: "gate",
    plan.Close: "close",
    plan.ReadSpool: "read the spool",
    plan.Compose: "compose",
    **dict.fromkeys((Drop, Start, HoldBack), "start runners"),
    plan.Notify: "notify",
}


class Options(Value, frozen=True):
    rebuild: bool = False
    wait: bool = False
    dry_run: bool = False


PLAIN = Options()


def tick(app: App, options: Options = PLAIN, caller: Caller | None = None) -> Tick:
    """Sweep every brain, wherever this is run. An agent is told only of those that it sees, and starts no runner."""
    for_agent = bool(caller and caller.marker)
    done, locator, observer = Tick(options.dry_run), FaultLocator(app), BranchObserver(app, thorough=False)
    if not options.dry_run:
        with done.try_step("catch up"):
            app.log.catch_up(from_zero=options.rebuild)
        follow_origins(app)  # If this fails, no step may take it that each brain is one repository.
        with done.try_step("start runners"):
            follow_armings(app)
    with app.log.read() as view:  # If this cannot be read, no step may take it that Remit is not paused.
        home, now = view.of(Home).settings(), view.now
        seen = sight(app, view, caller) if caller and caller.marker else OWNERS_SIGHT
    done.paused = home.paused_at is not None
    facts = plan.SweepFacts()
    if not done.paused:
        _fetch(app, done, seen)
        facts = _gather(app, done, locator, observer, notifies=home.notification is not None)
    for step in _with_late_starts(app, done, plan.plan(home, facts, now)):
        with done.try_step(_STEP_NAMES[type(step)]):
            if isinstance(step, Start) and for_agent and step.order.role is not Role.GATE:
                done.deferred.append(step.mission.mission_id)  # Its runner would inherit the agent's keys.
                continue
            for taken in [step] if options.dry_run else _carry_out(app, step, locator, observer, options, for_agent):
                done.note(taken)
    for refusal in locator.failed.values():
        done.note_failure("compose", refusal)
    if options.wait and not (options.dry_run or done.paused):
        with done.try_step("wait"):
            attempts.wait(app, for_agent=for_agent)
        with done.try_step("notify"):
            done.note(steps.notify(app, PATIENCE_S))
    if seen.isolated:
        withhold(app, done, seen)
    return done


def _fetch(app: App, done: Tick, seen: Sight) -> None:
    with done.try_step("fetch"):
        with app.log.read() as view:
            due, now = fetching.due(app, view), view.now
        for brain in due:
            with done.try_step("fetch"):
                if (done.dry_run or fetching.fetch(app, brain, now)) and seen.sees(brain.brain_id):
                    done.fetched.append(brain.name)


def _gather(
    app: App, done: Tick, locator: FaultLocator, observer: BranchObserver, *, notifies: bool
) -> plan.SweepFacts:
    """Find the facts for the plan, with no lock. Each part has a view of its own, so that it can fail alone."""
    facts = plan.SweepFacts()
    with done.try_step("reap"), app.log.read() as view:
        facts.reap = attempts.plan_reap(app, view)
    with done.try_step("close"), app.log.read() as view:
        if quiet := steps.quiet_missions(app, view, observer):
            facts.quiet, facts.live = quiet, live(app, view)
    with done.try_step("follow branches"), app.log.read() as view:
        facts.observed = steps.observed(app, view, observer)
    with done.try_step("read the spool"), app.log.read() as view:
        facts.spool = intake.unread(app, view)
    with done.try_step("compose"), app.log.read() as view:
        facts.open_charters = [view.of(Board)[mission_id] for mission_id in view.of(Reports).open_charters()]
        unfiled = (event for step in facts.spool for event in step.filed)
        facts.backlog = PendingReports(app, view, locator).backlog(plan.charters_left_open(facts), unfiled)
    with done.try_step("start runners"), app.log.read() as view:
        facts.starts = attempts.plan_start(app, view, facts.reap, plan.silent(facts))
    with done.try_step("gate"), app.log.read() as view:
        facts.ungated = steps.ungated(app, view, observer, facts.reap)
    if notifies:
        with done.try_step("notify"), app.log.read() as view:
            facts.untold = steps.untold(view)
    return facts


def _with_late_starts(app: App, done: Tick, planned: Iterable[plan.Step]) -> Iterator[plan.Step]:
    """Give the steps one by one, with the starts that can be planned only once those before them are taken."""
    for step in planned:
        if not isinstance(step, plan.PlanStartsAgain):
            yield step
        elif not done.dry_run:
            starts = []
            with done.try_step("start runners"), app.log.read() as view:
                starts = attempts.plan_start(app, view)
            yield from starts


def _carry_out(
    app: App, step: plan.Step, locator: FaultLocator, observer: BranchObserver, options: Options, for_agent: bool
) -> Iterator[plan.Step]:
    """Take a step, and yield as much of it as still applied under the lock."""
    match step:
        case plan.Observe():
            yield from steps.observe(app, step, observer)
        case plan.QueueGates():
            yield from steps.queue_gates(app, step, for_agent=for_agent)
        case plan.Close():
            yield from steps.close(app, step)
        case plan.ReadSpool():
            yield from steps.read_spool(app, step)
        case plan.Compose():
            yield from steps.compose(app, step, locator)
        case plan.Notify():
            yield steps.notify(app, PATIENCE_S if options.wait else GRACE_S)
        case EndDeadRun() | Abandon() | Drop() | Start() | HoldBack():
            if attempts.carry_out(app, step, for_agent=for_agent):
                yield step
