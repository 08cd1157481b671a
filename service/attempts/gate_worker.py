"""What a worker does with an attempt that only gates."""

from contextlib import suppress

from msgspec.structs import replace

from remit.domain.attempts import gating
from remit.domain.attempts.state import Attempt
from remit.domain.brains.state import Brain
from remit.domain.callers import Caller
from remit.domain.checkouts import Checkout
from remit.domain.missions.state import Mission
from remit.domain.refusals import Refusal
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.runners import Runners
from remit.service.app import App
from remit.service.attempts import gate, ready_gates
from remit.service.brains.binding import Binding, locate, primary_root
from remit.service.home import is_paused
from remit.service.missions import gate_runs, own_work
from remit.service.ports.processes import Stop
from remit.service.queries.mission_states import reading_states
from remit.service.queries.ready_missions import due_a_gate


def run_gate(app: App, attempt: Attempt, unwanted: Stop) -> None:
    """Gate the ordered commit, and then queue the next, if one was made meanwhile."""
    with app.log.read() as view:
        brain, mission = view.of(Brains)[attempt.brain_id], view.of(Board)[attempt.mission_id]
    with suppress(Refusal), gate.ended_on_failure(app, attempt):
        if checkout := _checkout(app, attempt, brain, mission):
            _gate_at(app, attempt, brain, mission, checkout, unwanted)
        else:
            gate.end(app, attempt, None)
    with app.log.read() as view:
        gates_by_itself = attempt.brain_id in view.of(Runners).gating_brains()
    if gates_by_itself:
        ready_gates.queue_due(app, [attempt.mission_id])


def _gate_at(app: App, attempt: Attempt, brain: Brain, mission: Mission, checkout: Checkout, stop: Stop) -> None:
    try:
        examined = gate_runs.examine_own(app, brain, mission, own_work.WorkPlace(checkout, str(attempt.order.commit)))
        gate.prove_and_end(app, attempt, brain, checkout, examined, stop)
    except (Refusal, OSError):
        if app.places.exists(checkout.root):
            raise
        gate.end(app, attempt, gating.CUT_SHORT)  # A session may end by removing its worktree.


def _checkout(app: App, attempt: Attempt, brain: Brain, mission: Mission) -> Checkout | None:
    """Find where to gate. None if Remit ordered it by itself, and would not now: anything may change in a queue."""
    order = attempt.order
    if order.asker:
        return replace(locate(app, Caller(order.asker.root)), branch=order.asker.branch)
    with reading_states(app) as states:
        [mission], view = states.current([mission]), states.view
        if order.automatic:
            is_due = not is_paused(view) and due_a_gate(states, [mission])
            if not (is_due and mission.work and mission.work.commit == order.commit):
                return None
        gating.require_ungated(mission, order.commit)
        place = states.observer.clones(view, mission.brain_id).clone_of(mission)
    clone = locate(app, Caller(place[1].root if place else primary_root(app, brain)))
    return own_work.place_of(app, Binding(brain, clone, app.places.clone(clone).clone_id), mission).checkout
