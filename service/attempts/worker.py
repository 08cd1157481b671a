"""What a worker does with the attempt that it was started for."""

from remit.domain.attempts.events import Role
from remit.domain.attempts.state import may_go_on
from remit.domain.callers import marker_in
from remit.projections.attempts import Attempts
from remit.service.app import App
from remit.service.attempts import queue, tick
from remit.service.attempts.build import build
from remit.service.attempts.gate_worker import run_gate
from remit.service.attempts.judge import judge
from remit.service.attempts.update import update

_WORK = {Role.BUILD: build, Role.JUDGE: judge, Role.UPDATE: update, Role.GATE: run_gate}


def work(app: App, attempt_id: str) -> None:
    """Carry the attempt out, then start what can follow. After an error, the next tick finds the attempt abandoned."""
    unwanted = app.log.watch(lambda view: not may_go_on(*queue.with_mission(view, attempt_id)))
    with app.log.patiently():
        with app.log.read() as view:
            attempt = view.of(Attempts)[attempt_id]
        if attempt.running:
            _WORK[attempt.order.role](app, attempt, unwanted)
        is_an_agents = attempt.order.role is Role.GATE and marker_in(app.gates.offered())
        (tick.drain_gates if is_an_agents else tick.drain)(app)
