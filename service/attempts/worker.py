"""What a worker does with the attempt that it was started for."""

from remit.domain.attempts.events import Role
from remit.domain.attempts.state import is_wanted
from remit.projections.attempts import Attempts
from remit.service.app import App
from remit.service.attempts import queue, tick
from remit.service.attempts.build import build
from remit.service.attempts.judge import judge


def work(app: App, attempt_id: str) -> None:
    """If it dies of an error, the next tick finds the attempt abandoned, as after any other death."""

    def unwanted() -> bool:
        with app.log.read() as view:
            now, mission = queue.with_mission(view, attempt_id)
        return not (now.running and is_wanted(now, mission))

    with app.log.read() as view:
        attempt = view.of(Attempts)[attempt_id]
    if attempt.running:
        (judge if attempt.order.role is Role.JUDGE else build)(app, attempt, unwanted)
    tick.drain(app)
