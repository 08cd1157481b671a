"""The queue: each attempt is claimed exactly once, under the cap on attempts and the ceiling on spend."""

from remit.domain.attempts import decide
from remit.domain.attempts.capacity import Capacity, capacity_of
from remit.domain.attempts.events import Order
from remit.domain.attempts.plan import Start
from remit.domain.attempts.state import Attempt, AttemptState
from remit.domain.missions.state import Mission
from remit.projections.attempts import Attempts, Opinions
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.runners import Runners
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.home import is_paused
from remit.service.ports.log import View


def capacity(app: App, view: View) -> Capacity:
    spent_usd = view.of(Runs).spent_on(view.now, lambda _: True).automatic_usd
    return capacity_of(view.of(Runners).limits(), view.of(Attempts).open(), app.host, spent_usd, paused=is_paused(view))


def with_mission(view: View, attempt_id: str) -> tuple[Attempt, Mission]:
    attempt = view.of(Attempts)[attempt_id]
    return attempt, view.of(Board)[attempt.mission_id]


def queued(app: App, view: View) -> list[tuple[Attempt, Mission]]:
    """This host's queued attempts, oldest first."""
    here = (each for each in view.of(Attempts).open() if each.state is AttemptState.QUEUED and each.host == app.host)
    return [with_mission(view, each.attempt_id) for each in here]


def judge_order(view: View, mission: Mission, *, automatic: bool) -> Order | None:
    name, candidate = view.of(Brains)[mission.brain_id].settings.judge, mission.candidate
    if not name or candidate is None:
        return None
    opinion = view.of(Opinions).on(mission.mission_id, candidate.commit)
    return decide.judge_order(mission, name, view.of(Runners).named(name), opinion, automatic=automatic)


def start(app: App, step: Start) -> bool:
    """Claim the attempt if it may still start, and pass the claim to a new worker."""
    attempt_id, process = step.attempt_id or app.new_id("att"), app.programs.this_process()
    with app.log.transaction() as log:
        if step.attempt_id:
            claimed = decide.claim(*with_mission(log, attempt_id), capacity(app, log), process, log.now)
        else:
            mission = log.of(Board)[step.mission.mission_id]
            others, judge = log.of(Attempts).open_for(mission.mission_id), judge_order(log, mission, automatic=True)
            claimed = decide.start_new(others, mission, step, judge, capacity(app, log), attempt_id, process, log.now)
        log.append(*claimed)
    if not claimed:
        return False
    worker = None
    try:
        worker = app.programs.start_worker(attempt_id, step.mission.mission_id)
    finally:
        with app.log.transaction() as log:
            log.append(*decide.pass_claim(log.of(Attempts)[attempt_id], worker, log.now))
    return True
