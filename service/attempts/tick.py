"""The runners' part of a sweep. Each step reads first, and takes the lock only when it has something to record."""

from collections.abc import Collection, Iterator
from functools import cache

from remit.domain.attempts.events import Hold, Order, Role
from remit.domain.attempts.opinions import abstention
from remit.domain.attempts.state import RECHECK_S, Attempt, AttemptState
from remit.domain.instants import elapsed
from remit.domain.missions.letters import Reason
from remit.domain.missions.state import Mission
from remit.domain.processes import Process
from remit.domain.refusals import Refusal
from remit.domain.runners.events import Arming, Runner
from remit.domain.runners.trust import require_usable
from remit.domain.runs.events import RunStatus
from remit.domain.runs.state import RunEnding
from remit.domain.values import Value
from remit.projections.attempts import Attempts, Due
from remit.projections.board import Board, Shelf
from remit.projections.brains import Brains
from remit.projections.runners import Runners
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.attempts import ending, queue
from remit.service.attempts.judging import order_for
from remit.service.ports.log import View
from remit.service.runners.arming import arming_status
from remit.service.runs.lifecycle import close_workspace, finish_run

POLL_S = 0.25
_DIED = "The process that attended it is gone."


class Reaped(Value, frozen=True):
    mission_id: str
    attempt_id: str
    runner: str


class Started(Value, frozen=True):
    mission_id: str
    attempt_id: str | None
    """None in a dry run, for one that is not queued yet."""
    role: Role
    runner: str


def reap(app: App, *, dry_run: bool = False) -> list[Reaped]:
    """End the runs and attempts whose process is gone. Nothing is known of another host's."""

    def dead(process: Process | None) -> bool:
        return process is not None and process.host == app.host and not app.processes.alive(process)

    with app.log.read() as view:
        runs = [run for run in view.of(Runs).running() if dead(run.process)]
        attempts = [attempt for attempt in view.of(Attempts).open() if dead(attempt.process)]
    for run in () if dry_run else runs:
        finish_run(app, run.run_id, RunEnding(RunStatus.CANCELLED, remark=_DIED))
        if run.delegator:
            close_workspace(app, run)
    reaped = (attempt for attempt in attempts if dry_run or _abandon(app, attempt))
    return [Reaped(attempt.mission_id, attempt.attempt_id, attempt.order.runner) for attempt in reaped]


def start(app: App, *, dry_run: bool = False) -> list[Started]:
    """Queued spawns go first; then judges, missions that were sent back, and charters."""
    drained = [] if dry_run else queue.drain(app)
    with app.log.read() as view:
        room = queue.Capacity(app, view)
        if dry_run:
            drained = [
                each for each in queue.queued(app, view) if queue.is_wanted(view, each) and room.take(each.order)
            ]
        steps: list[tuple[Mission, Order | Hold]] = []
        for mission, wanted in () if room.paused else _wanted(app, view):
            if isinstance(wanted, Order) and room.take(wanted):
                steps.append((mission, wanted))
            elif (hold := room.too_dear(wanted) if isinstance(wanted, Order) else wanted) and _is_news(
                view, mission, hold
            ):
                steps.append((mission, hold))
    started = [Started(each.mission_id, each.attempt_id, each.order.role, each.order.runner) for each in drained]
    for mission, step in steps:
        attempt = None if dry_run else _take(app, mission, step)
        if isinstance(step, Order) and (attempt or dry_run):
            started.append(Started(mission.mission_id, attempt.attempt_id if attempt else None, step.role, step.runner))
    return started


def wait(app: App, mission_ids: Collection[str] | None = None) -> None:
    """Until none of them runs here, or waits for a slot. One that waits for money or a resume is not waited for."""
    while True:
        reap(app)
        queue.drain(app)
        with app.log.read() as view:
            here = (each for each in view.of(Attempts).open() if each.host == app.host)
            own = [each for each in here if mission_ids is None or each.mission_id in mission_ids]
            room = queue.Capacity(app, view)
        parked = (
            a.state is AttemptState.QUEUED and a.order.automatic and (room.paused or room.too_dear(a.order))
            for a in own
        )
        if all(parked):
            return
        app.programs.sleep(POLL_S)


def _abandon(app: App, attempt: Attempt) -> bool:
    """What was read may be old: its claim may have passed to a worker, or that may have ended it and exited."""
    with app.log.read() as view:
        if view.of(Attempts)[attempt.attempt_id] != attempt:
            return False
    kept = ending.close_worktree(app, attempt) if attempt.order.role is Role.BUILD else None
    with app.log.transaction() as log:
        if log.of(Attempts)[attempt.attempt_id] != attempt:
            return False
        if attempt.order.role is Role.BUILD:
            ending.fail(app, log, attempt, Reason.ABANDONED, _DIED, kept)
        else:
            ending.opine(log, attempt, abstention(attempt.order.commit or "", attempt.order.runner, _DIED))
    return True


def _wanted(app: App, view: View) -> Iterator[tuple[Mission, Order | Hold]]:
    brains, board, attempts = view.of(Brains), view.of(Board), view.of(Attempts)

    @cache
    def armed(brain_id: str) -> Arming | None:
        return arming_status(app, view, brains[brain_id]).armed

    judged = [brain.brain_id for brain in brains.all() if brain.settings.judge and armed(brain.brain_id)]
    for mission in board.shelved(judged, Shelf.WAITING, newest_first=False):
        here = mission.candidate and mission.candidate.host == app.host
        if here and (order := order_for(view, mission, automatic=True)):
            yield mission, order
    for due in sorted(attempts.due.range(), key=lambda due: not due.sent_back):
        mission = board[due.mission_id]
        if brains[mission.brain_id].primary(app.host) and not attempts.open_for(mission.mission_id):
            try:
                if (runner := _runner_for(app, view, mission, due, armed(mission.brain_id))) is not None:
                    yield mission, Order(Role.BUILD, runner.runner_id, runner.name, runner.spec.max_cost_usd, True)
            except Refusal as refusal:
                yield mission, ending.hold_of(refusal)


def _runner_for(app: App, view: View, mission: Mission, due: Due, armed: Arming | None) -> Runner | None:
    """What the owner spawned by hand goes back to the same runner. All else needs an armed brain."""
    attempts = view.of(Attempts)
    by_hand = attempts.spawned_by_hand(mission.mission_id) if due.sent_back else None
    chosen = by_hand.order if by_hand else armed
    if chosen is None or (by_hand and by_hand.host != app.host):
        return None
    from remit.service.attempts.preflight import attempt_base  # An idle tick does not get this far.

    brain = view.of(Brains)[mission.brain_id]
    runner = require_usable(view.of(Runners).runners.get(chosen.runner_id), brain, app.specs.digest, chosen.runner)
    grounds, held = attempt_base(app, view, mission, runner).digest, attempts.holds.get(mission.mission_id)
    return None if held and held.hold.grounds == grounds and elapsed(held.at, view.now) < RECHECK_S else runner


def _is_news(view: View, mission: Mission, hold: Hold) -> bool:
    held = view.of(Attempts).holds.get(mission.mission_id)
    return held is None or held.hold != hold


def _take(app: App, mission: Mission, step: Order | Hold) -> Attempt | None:
    """Decided again under the lock, since another sweep may have been quicker."""
    with app.log.transaction() as log:
        attempts = log.of(Attempts)
        if log.of(Board)[mission.mission_id] != mission or attempts.open_for(mission.mission_id):
            return None
        if isinstance(step, Hold):
            if _is_news(log, mission, step):
                queue.hold(log, mission, step)
            return None
        if step.role is Role.JUDGE and order_for(log, mission, automatic=True) != step:
            return None
        if not queue.Capacity(app, log).take(step):
            return None
        attempt = queue.enqueue(app, log, mission, step)
        queue.claim(app, log, attempt)
    queue.launch(app, attempt)
    return attempt
