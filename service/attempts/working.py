"""What a worker does with the attempt that it was started for."""

from remit.domain.attempts.events import Role
from remit.domain.attempts.state import AttemptState
from remit.projections.attempts import Attempts
from remit.service.app import App
from remit.service.attempts import queue
from remit.service.attempts.building import build
from remit.service.attempts.judging import judge


def work(app: App, attempt_id: str) -> None:
    """If it dies of an error, the next tick finds the attempt abandoned, as after any other death."""

    def unwanted() -> bool:
        with app.log.read() as view:
            now = view.of(Attempts)[attempt_id]
            return now.state is not AttemptState.RUNNING or not queue.is_wanted(view, now)

    with app.log.read() as view:
        attempt = view.of(Attempts)[attempt_id]
    if attempt.state is AttemptState.RUNNING:
        (judge if attempt.order.role is Role.JUDGE else build)(app, attempt, unwanted)
    queue.drain(app)
