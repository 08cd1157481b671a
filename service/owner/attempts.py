"""The owner starts an attempt, answers its agent's question, or stops it."""

from remit.domain.attempts import interruptions
from remit.domain.attempts.events import Role
from remit.domain.attempts.state import Attempt
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.stamps import Stamp
from remit.projections.attempts import Attempts
from remit.service.app import App
from remit.service.attempts import tick
from remit.service.attempts.commands import order_attempt, record_cancel
from remit.service.attempts.interruptions import record_answer
from remit.service.missions.lookup import find_mission


def spawn(app: App, mission_id: str, runner_id: str, stamp: Stamp) -> Attempt:
    with app.log.read() as view:
        mission = find_mission(view, OWNERS_SIGHT, mission_id)
    return order_attempt(app, mission, runner_id, stamp)


def answer(app: App, mission_id: str, attempt_id: str, text: str, stamp: Stamp) -> None:
    with app.log.read() as view:
        mission = find_mission(view, OWNERS_SIGHT, mission_id)
    record_answer(app, mission.mission_id, text, attempt_id, stamp)


def stop(app: App, mission_id: str, attempt_id: str, stamp: Stamp) -> Role:
    """Stop the attempt that the page showed, and give its role. Its worker sees that within a moment."""
    with app.log.transaction() as log:
        mission = find_mission(log, OWNERS_SIGHT, mission_id)
        shown = (each for each in log.of(Attempts).of_mission(mission.mission_id) if each.attempt_id == attempt_id)
        log.append(*interruptions.stop(next(shown, None), stamp, log.now))
        if (role := log.of(Attempts)[attempt_id].order.role).is_a_runners:
            record_cancel(log, mission, None)
    tick.drain(app)
    return role
