"""The queue: each attempt is claimed exactly once, under the cap on attempts and the ceiling on spend."""

from remit.domain.attempts.events import AttemptClaimed, AttemptEnded, AttemptQueued, Hold, MissionHeld, Order, Role
from remit.domain.attempts.state import Attempt, AttemptState, over_ceiling, reserved
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.domain.stamps import Stamp
from remit.projections.attempts import Attempts
from remit.projections.board import Board
from remit.projections.runners import Runners
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.home import is_paused
from remit.service.ports.log import Transaction, View


class Capacity:
    """The free slots and the day's money, as attempts are let in one after another."""

    def __init__(self, app: App, view: View) -> None:
        limits, attempts = view.of(Runners).limits(), view.of(Attempts).open()
        self.slots = limits.concurrent - sum(a.state is AttemptState.RUNNING and a.host == app.host for a in attempts)
        self.paused = is_paused(view)
        self._ceiling_usd = limits.daily_usd
        self._committed_usd = view.of(Runs).spent_on(view.now, lambda _: True).automatic_usd + reserved(attempts)

    def too_dear(self, order: Order) -> Hold | None:
        return over_ceiling(order, self._committed_usd, self._ceiling_usd)

    def take(self, order: Order) -> bool:
        if self.slots <= 0 or (order.automatic and self.paused) or self.too_dear(order):
            return False
        self.slots -= 1
        self._committed_usd += order.cap_usd * order.automatic
        return True


def enqueue(app: App, log: Transaction, mission: Mission, order: Order, stamp: Stamp | None = None) -> Attempt:
    attempt_id = app.new_id("att")
    log.append(AttemptQueued(mission.mission_id, mission.brain_id, attempt_id, order, app.host, stamp, at=log.now))
    return log.of(Attempts)[attempt_id]


def claim(app: App, log: Transaction, attempt: Attempt) -> None:
    process = app.programs.this_process()
    log.append(AttemptClaimed(attempt.mission_id, attempt.brain_id, attempt.attempt_id, process, at=log.now))


def hold(log: Transaction, mission: Mission, cause: Hold) -> None:
    log.append(MissionHeld(mission.mission_id, mission.brain_id, cause, at=log.now))


def end(log: Transaction, attempt: Attempt, kept_worktree: str | None = None) -> None:
    log.append(AttemptEnded(attempt.mission_id, attempt.brain_id, attempt.attempt_id, kept_worktree, at=log.now))


def queued(app: App, view: View) -> list[Attempt]:
    return [each for each in view.of(Attempts).open() if each.state is AttemptState.QUEUED and each.host == app.host]


def is_wanted(view: View, attempt: Attempt) -> bool:
    """A mission can move on while its attempt waits or works."""
    mission = view.of(Board)[attempt.mission_id]
    if attempt.order.role is Role.BUILD:
        return not mission.phase.final and (
            attempt.state is AttemptState.RUNNING or mission.phase is not Phase.MERGE_WAIT
        )
    candidate = mission.candidate if mission.phase is Phase.MERGE_WAIT else None
    return candidate is not None and candidate.commit == attempt.order.commit


def drain(app: App) -> list[Attempt]:
    """Start the queued attempts that have room, oldest first. It takes the lock only if there is something to do."""
    with app.log.read() as view:
        waiting = queued(app, view)
        if not any(not is_wanted(view, each) or Capacity(app, view).take(each.order) for each in waiting):
            return []
    claimed = []
    with app.log.transaction() as log:
        room = Capacity(app, log)
        for attempt in queued(app, log):
            if not is_wanted(log, attempt):
                end(log, attempt)
            elif room.take(attempt.order):
                claim(app, log, attempt)
                claimed.append(attempt)
    for attempt in claimed:
        launch(app, attempt)
    return claimed


def launch(app: App, attempt: Attempt) -> None:
    """The claim passes to the worker. With no worker to pass it to, it is given up, so that it holds no slot."""
    worker = None
    try:
        worker = app.programs.start_worker(attempt.attempt_id, attempt.mission_id)
    finally:
        with app.log.transaction() as log:
            if log.of(Attempts)[attempt.attempt_id].state is AttemptState.RUNNING:
                own = (attempt.mission_id, attempt.brain_id, attempt.attempt_id)
                log.append(AttemptClaimed(*own, worker, at=log.now) if worker else AttemptEnded(*own, at=log.now))
