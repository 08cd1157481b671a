"""The attempts' part of a sweep. Planning only reads; a step is decided again under the lock as it is carried out."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import TypeVar

from remit.domain.attempts import decide, gating, plan
from remit.domain.attempts.capacity import Capacity
from remit.domain.attempts.events import Hold, Order, Role
from remit.domain.attempts.leftovers import Leftovers
from remit.domain.attempts.opinions import abstention
from remit.domain.attempts.plan import Abandon, AttemptStep, Drop, EndDeadRun, HoldBack, Start, StartRequest
from remit.domain.attempts.state import Attempt, Due, is_busy, needs_work
from remit.domain.missions.letters import Reason
from remit.domain.missions.state import Mission
from remit.domain.runners.events import Arming
from remit.domain.runs.events import RunStatus
from remit.domain.runs.state import RunEnding
from remit.projections.attempts import Attempts
from remit.projections.board import Board, BoardGroup
from remit.projections.brains import Brains
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.attempts import queue
from remit.service.ports.log import View
from remit.service.queries.runner_work import capacity
from remit.service.runners.arming import arming_status

T = TypeVar("T")
POLL_S = 0.25
_DIED = "The process that attended it is gone."


def plan_reap(app: App, view: View) -> list[AttemptStep]:
    """The steps that end the runs and attempts whose process is gone."""
    runs, attempts = view.of(Runs).running(), view.of(Attempts).open()
    # The adapter is loaded only if there is a process to look at.
    steps = plan.plan_reap(runs, attempts, app.host, app.processes.alive) if runs or attempts else []

    def is_spared(dead: Attempt) -> bool:
        return decide.outlives(dead, view.of(Attempts).of_mission(dead.mission_id))

    return [Abandon(each.attempt, is_spared(each.attempt)) if isinstance(each, Abandon) else each for each in steps]


def plan_start(
    app: App, view: View, reaped: Iterable[AttemptStep] = (), closed: Collection[Mission] = ()
) -> list[AttemptStep]:
    """The steps that start queued spawns, and then plans' tasks, judges, missions that were sent back, and charters.

    `reaped` and `closed` are what the same sweep will have ended by then.
    """
    room = capacity(app, view)
    tasks = _task_requests(app, view, room)
    planned = {each.mission.mission_id for each in tasks}
    others = (each for each in _requests(app, view) if each.mission.mission_id not in planned)
    requests = (each for each in (*tasks, *others) if each.mission not in closed)
    return plan.plan_start(room, queue.queued(app, view), requests, reaped)


def carry_out(app: App, step: AttemptStep, *, for_agent: bool = False) -> bool:
    """Take one step. False if it no longer applies, as when another sweep was quicker."""
    match step:
        case EndDeadRun(run):
            from remit.service.runs.lifecycle import close_peers_workspace, finish_run  # An idle sweep needs neither.

            finish_run(app, run.run_id, RunEnding(RunStatus.CANCELLED, remark=_DIED))
            app.programs.tidy()
            if run.delegator:
                close_peers_workspace(app, run)
            return True
        case Abandon(attempt):
            return _abandon(app, attempt)
        case Start():
            return queue.start(app, step, for_agent=for_agent)
    return _record(app, step)


def reap(app: App) -> None:
    with app.log.read() as view:
        steps = plan_reap(app, view)
    for step in steps:
        carry_out(app, step)


def drain(app: App) -> None:
    """Start the queued attempts and the tasks that have room. It plans again if a step was overtaken."""
    with app.log.read() as view:
        room = capacity(app, view)
        steps = plan.plan_start(room, queue.queued(app, view), _task_requests(app, view, room))
    if not all(carry_out(app, step) for step in steps):
        drain(app)


def reap_gates(app: App, mission_id: str | None = None) -> None:
    """End only the dead gates, of one mission or of all. That takes no time, where a builder's worktree can."""
    with app.log.read() as view:
        gates = [each for each in view.of(Attempts).open() if each.order.role is Role.GATE]
    own = (each for each in gates if mission_id in (None, each.mission_id))
    for step in plan.plan_reap((), own, app.host, app.processes.alive):
        carry_out(app, step)


def drain_gates(app: App) -> None:
    """Start only the queued gates, as an agent's process may. A runner would inherit that agent's keys and settings."""
    with app.log.read() as view:
        steps = plan.plan_start(capacity(app, view), plan.left_to_an_agent(queue.queued(app, view)))
    if not all(carry_out(app, step, for_agent=True) for step in steps):
        drain_gates(app)


def wait(app: App, mission_ids: Collection[str] | None = None, *, for_agent: bool = False) -> None:
    """Return once nothing of these missions, or of those before them, runs here or waits only for a slot.

    An agent starts only gates, so it waits only for what is at work.
    """

    def is_done(view: View) -> bool:
        going = _at_work(app, view) if for_agent else _going_on(app, view)
        return not going or (mission_ids is not None and going.isdisjoint(_with_awaited(view, mission_ids)))

    repeat_until(app, is_done, for_agent=for_agent)


def await_end(app: App, stopped: Collection[Attempt], *, for_agent: bool) -> None:
    """Return once none of these attempts runs here, having started what their slots make room for."""

    def is_done(view: View) -> bool:
        current = (view.of(Attempts)[each.attempt_id] for each in stopped)
        return not any(each.running and each.host == app.host for each in current)

    repeat_until(app, is_done, for_agent=for_agent)


def repeat_until(app: App, answer: Callable[[View], T | None], *, for_agent: bool = False) -> T:
    """Keep ending the dead and starting what has room, until the log gives an `answer` that is true."""
    with app.log.patiently():
        while True:
            reap(app)
            (drain_gates if for_agent else drain)(app)
            with app.log.read() as view:
                if found := answer(view):
                    return found
            app.programs.sleep(POLL_S)


def _going_on(app: App, view: View) -> set[str]:
    """Name the missions that have an attempt at work here, or will have one as soon as a slot is free."""
    room = capacity(app, view)
    orders = [(attempt.mission_id, attempt.order) for attempt, _ in queue.queued(app, view)]
    tasks = () if room.paused else _task_requests(app, view, room)
    orders += ((each.mission.mission_id, each.order) for each in tasks if isinstance(each.order, Order))
    return _at_work(app, view) | {mission_id for mission_id, order in orders if room.allows(order)}


def _at_work(app: App, view: View) -> set[str]:
    return {each.mission_id for each in view.of(Attempts).open() if each.running and each.host == app.host}


def _with_awaited(view: View, mission_ids: Collection[str]) -> set[str]:
    from remit.service.missions.dependency_graph import dependencies

    unfinished = filter(needs_work, (view.of(Board)[name] for name in mission_ids))
    return {*mission_ids, *(each.mission_id for own in unfinished for each in dependencies(view).ancestors(own))}


def _task_requests(app: App, view: View, room: Capacity) -> list[StartRequest]:
    if not view.of(Board).has_linked:
        return []
    from remit.service.attempts import tasks  # A home with no plan does not get this far.

    return list(tasks.requests(app, view, room))


def _record(app: App, step: Drop | HoldBack) -> bool:
    with app.log.transaction() as log:
        if isinstance(step, Drop):
            events = decide.drop(*queue.with_mission(log, step.attempt.attempt_id), log.now)
        else:
            attempts, mission_id = log.of(Attempts), step.mission.mission_id
            held, others = attempts.holds.get(mission_id), attempts.open_for(mission_id)
            events = decide.hold_back(held, others, log.of(Board)[mission_id], step, log.now)
        log.append(*events)
    return bool(events)


def _abandon(app: App, attempt: Attempt) -> bool:
    """End a dead attempt, unless its claim has passed to a worker since it was read, or that has ended it."""
    with app.log.read() as view:
        if view.of(Attempts)[attempt.attempt_id] != attempt:
            return False
    left = queue.close_worktree(app, attempt) if attempt.order.role is Role.BUILD else Leftovers()
    with app.log.transaction() as log:
        current, mission = queue.with_mission(log, attempt.attempt_id)
        if current != attempt:
            return False
        if attempt.order.role is Role.GATE:
            log.append(*gating.end(attempt, gating.CUT_SHORT, log.now))
        elif attempt.order.role.is_a_runners:
            log.append(*decide.recall_dead(attempt, log.of(Attempts).of_mission(attempt.mission_id), log.now))
            queue.fail(log, log.of(Attempts)[attempt.attempt_id], Reason.ABANDONED, _DIED, left)
        else:
            opinion = abstention(attempt.order.commit or "", attempt.order.runner, _DIED)
            log.append(*decide.give_opinion(attempt, mission, opinion, log.now))
    return True


def _requests(app: App, view: View) -> Iterator[StartRequest]:
    """The candidates to judge and the missions that are due, of those that this host answers for."""
    brains, board, attempts = view.of(Brains), view.of(Board), view.of(Attempts)

    @cache
    def armed(brain_id: str) -> Arming | None:
        return arming_status(app, view, brains[brain_id]).armed

    def request(mission: Mission, order: Order | Hold) -> StartRequest:
        return StartRequest(mission, order, attempts.holds.get(mission.mission_id))

    def idle(mission: Mission) -> bool:
        return not is_busy(attempts.open_for(mission.mission_id), mission)

    judged = [brain.brain_id for brain in brains.all() if brain.settings.judge and armed(brain.brain_id)]
    for mission in board.in_group(judged, BoardGroup.WAITING, newest_first=False):
        here = mission.candidate and mission.candidate.host == app.host
        judge = queue.judge_order(view, mission, automatic=True) if here and idle(mission) else None
        if judge and not gating.made_by_itself(attempts.of_mission(mission.mission_id), judge.commit):
            yield request(mission, judge)
    for due in plan.in_turn(attempts.due.range()):
        mission = board[due.mission_id]
        here = brains[mission.brain_id].primary(app.host) is not None
        if here and idle(mission) and (order := _build_order(app, view, mission, due, armed(mission.brain_id))):
            yield request(mission, order)


def _build_order(app: App, view: View, mission: Mission, due: Due, armed: Arming | None) -> Order | Hold | None:
    attempts = view.of(Attempts)
    if not queue.is_free_to_start(view, mission) or (mission.plan_id and not attempts.spawned_by_hand(due.mission_id)):
        return None  # Only its plan's start pays for a task.
    by_hand = attempts.spawned_by_hand(mission.mission_id) if due.goes_on else None
    if (chosen := plan.runner_choice(by_hand, armed, app.host)) is None:
        return None
    from remit.service.attempts.preflight import base_to_start  # An idle tick does not get this far.

    base = base_to_start(app, view, mission, chosen)
    return base if base is None or isinstance(base, Hold) else decide.build_order(base.runner, automatic=True)
