"""Gating one mission for someone who waits: in their own process, or in a worker if they cannot wait for long."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from msgspec.structs import asdict, replace

from remit.domain.attempts import gating
from remit.domain.attempts.events import Asker, GateOutcome, Hold, Order
from remit.domain.attempts.state import Attempt, is_wanted, open_gates
from remit.domain.brains.state import Brain
from remit.domain.callers import Caller
from remit.domain.checkouts import Checkout
from remit.domain.gates import GateResult, GateRun, gate_refusal, require_gate
from remit.domain.instants import Instant
from remit.domain.missions.candidates import ExaminedCommit
from remit.domain.missions.decide import check_transition
from remit.domain.missions.letters import Candidate, Phase
from remit.domain.missions.own_work import changes_nothing, require_work
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value
from remit.projections.attempts import Attempts
from remit.projections.board import Board
from remit.service.app import App
from remit.service.attempts import queue, tick
from remit.service.brains.binding import bind
from remit.service.missions import gate_runs, own_work, runs
from remit.service.missions.commands import Posted
from remit.service.missions.lookup import own_mission
from remit.service.ports.log import Transaction, View
from remit.service.ports.processes import Stop
from remit.service.presences import agent_behind
from remit.service.proofs import conditions_of

POLL_S = 0.1


class Gated(Posted, frozen=True, kw_only=True):
    candidate: Candidate | None
    feedback: list[str]
    """What the owner had said of the work, and no agent had heard."""


class StillRunning(Value, frozen=True, kw_only=True):
    mission_id: str
    status: str = "running"
    commit: str | None
    started_at: Instant
    message: str = "The gate is still running. It goes on whatever becomes of this session."
    next_move: str = "Call `mission_gate` again. That waits for this same run, or gives its result."


class _Request(Value, frozen=True):
    brain: Brain
    mission: Mission
    checkout: Checkout
    examined: ExaminedCommit
    order: Order


def gate(app: App, caller: Caller, typed: str, stop: Stop | None = None) -> Gated:
    """Run the gate on the head of the mission's branch, or wait for the run that is on it. Refuse unless it's green."""
    request = _request(app, caller, typed)
    if changes_nothing(request.examined.work):
        raise _refusal_of_empty(app, request, stop)

    def run_here(attempt: Attempt) -> None:
        with ended_on_failure(app, attempt):
            prove_and_end(app, attempt, request.brain, request.checkout, request.examined, stop)

    attempt = _see_through(app, request, run_here, stop)
    if attempt.running:  # Only the wait was interrupted.
        raise Refusal(Code.GATE_INTERRUPTED, "The gate goes on, for whoever started it.", "Run this again to wait.")
    return _collect(app, attempt)


def gate_or_return(app: App, caller: Caller, typed: str, gone: Stop | None = None) -> Gated | StillRunning:
    """As `gate`, for a client with a time limit. The run outlives the call, and a later call picks it up."""
    deadline = app.programs.clock() + gating.PATIENCE_S

    def give_up() -> bool:
        return app.programs.clock() > deadline or bool(gone and gone())

    def run_in_worker(attempt: Attempt) -> None:
        queue.hand_to_worker(app, attempt.attempt_id, attempt.mission_id, for_agent=True)

    request = _request(app, caller, typed, may_leave=True)
    if changes_nothing(request.examined.work):
        raise _refusal_of_empty(app, request, give_up)
    attempt = _answering(app, request) or _see_through(app, request, run_in_worker, give_up)
    if attempt.running:
        return StillRunning(mission_id=attempt.mission_id, commit=attempt.order.commit, started_at=attempt.queued_at)
    return _collect(app, attempt)


def prove_and_end(
    app: App, attempt: Attempt, brain: Brain, checkout: Checkout, examined: ExaminedCommit, stop: Stop | None
) -> None:
    """Run a gate attempt's gate, then record the run and the attempt's end together."""
    attempt_id, order = attempt.attempt_id, attempt.order
    unwanted = app.log.watch(lambda view: not is_wanted(*queue.with_mission(view, attempt_id)))
    with app.log.read() as view:
        mission = view.of(Board)[attempt.mission_id]
    proven = gate_runs.prove_work(app, brain, mission, checkout, examined, lambda: bool(stop and stop()) or unwanted())

    def record(log: Transaction) -> None:
        current, mission = queue.with_mission(log, attempt_id)
        run = proven.run if is_wanted(current, mission) else replace(proven.run, result=GateResult.INTERRUPTED)
        asker, heard = order.asker, []
        if asker and asker.hears and run.result is GateResult.GREEN:
            heard = gate_runs.owners_feedback(log, mission, asker.agent, run.commit)
        # An agent whose call has returned hears of a red gate at its next step, as any other does.
        seen_by = asker.agent if asker and not (asker.may_leave and gating.has_outlasted(current, log.now)) else None
        gate_runs.record_proven(log, mission.mission_id, replace(proven, run=run), order.by, seen_by)
        log.append(*gating.end(current, gating.outcome_of(run, heard), log.now))

    app.log.transact(record)


@contextmanager
def ended_on_failure(app: App, attempt: Attempt) -> Iterator[None]:
    """End a gate attempt with whatever keeps it from a result, since its process may live on, as the Hall does."""
    try:
        yield
    except BaseException as error:
        outcome = GateOutcome(refusal=Hold.of(error)) if isinstance(error, Refusal) else gating.CUT_SHORT
        end(app, attempt, outcome)
        raise


def end(app: App, attempt: Attempt, outcome: GateOutcome | None) -> None:
    app.log.transact(lambda log: log.append(*gating.end(log.of(Attempts)[attempt.attempt_id], outcome, log.now)))


def refusal_of(view: View, attempt: Attempt, outcome: GateOutcome) -> Refusal | None:
    """Say why a gate made no candidate, with the run's evidence if it ran."""
    if (hold := outcome.refusal) is None:
        return None
    if run := _run_of(view, attempt, outcome):
        return gate_refusal(run, mission_id=attempt.mission_id)
    return Refusal(hold.code, hold.message, hold.next_move, mission_id=attempt.mission_id, commit=attempt.order.commit)


def _request(app: App, caller: Caller, typed: str, *, may_leave: bool = False) -> _Request:
    """Find what is to be gated. What can be refused at once is."""
    binding = bind(app, caller)
    with app.log.read() as view:
        mission = own_mission(app, view, caller, typed)
        last = view.of(Attempts).last_gate(mission.mission_id)
    check_transition(mission, Phase.MERGE_WAIT)
    place = own_work.place_of(app, binding, mission)
    begun = last.order.commit if may_leave and last and gating.awaits_pick_up(last) else None
    if begun and begun == app.repositories.commit(place.checkout.root, place.revision):
        place = replace(place, revision=begun)  # The agent may have gone on editing while it waited.
    checkout, examined = place.checkout, gate_runs.examine_own(app, binding.brain, mission, place)
    require_gate(examined.gate)
    agent, hears = agent_behind(app, caller, binding.checkout.branch), bool(caller.marker or caller.agent)
    asker = Asker(checkout.root, checkout.branch, agent, hears, may_leave)
    order = gating.gate_order(examined.work.commit, by=caller.agent, asker=asker)
    return _Request(binding.brain, mission, checkout, examined, order)


def _refusal_of_empty(app: App, request: _Request, stop: Stop | None) -> Refusal:
    """Gate a commit that can make no candidate. It gets no attempt, so that a green run's refusal writes nothing."""
    mission_id, order = request.mission.mission_id, request.order
    proven = gate_runs.prove_work(app, request.brain, request.mission, request.checkout, request.examined, stop)
    if proven.run.result is GateResult.INTERRUPTED:  # Running it again would be no use.
        require_work(request.mission, request.examined.work)
    with app.log.transaction() as log:
        gate_runs.record_proven(log, mission_id, proven, order.by, order.asker.agent if order.asker else None)
    return gate_refusal(proven.run, mission_id=mission_id)


def _answering(app: App, request: _Request) -> Attempt | None:
    """Find an ended gate whose result answers this request."""
    mission, work = request.mission, request.examined.work
    with app.log.read() as view:
        last = gating.gate_on(view.of(Attempts).of_mission(mission.mission_id), work.commit)
        if not (last and last.outcome and (run := _run_of(view, last, last.outcome))):
            return None
        conditions = conditions_of(app, view, mission.brain_id, require_gate(request.examined.gate))
        return last if gating.still_answers(last, view.of(Board)[mission.mission_id], work, run, conditions) else None


def _see_through(app: App, request: _Request, run: Callable[[Attempt], None], give_up: Stop | None) -> Attempt:
    """Give the commit's gate once it has ended, or as it is on giving up. Take over one that another left undone."""
    while True:
        attempt, is_own = _start_or_join(app, request)
        if is_own:
            run(attempt)
        attempt = _await(app, attempt, give_up)
        with app.log.read() as view:
            if is_own or not gating.was_left_undone(*queue.with_mission(view, attempt.attempt_id)):
                return attempt


def _start_or_join(app: App, request: _Request) -> tuple[Attempt, bool]:
    """Give the attempt that gates the commit, and whether this process has just claimed it."""
    mission_id, attempt_id, process = request.mission.mission_id, app.new_id("att"), app.programs.this_process()
    tick.reap_gates(app, mission_id)
    with app.log.transaction() as log:
        here, mission = log.of(Attempts).on_host(mission_id, app.host), log.of(Board)[mission_id]
        log.append(*gating.start_at_once(here, mission, request.order, attempt_id, process, log.now))
        attempt = log.of(Attempts).attempts.get(attempt_id) or open_gates(here)[-1]
    return attempt, attempt.attempt_id == attempt_id


def _await(app: App, attempt: Attempt, give_up: Stop | None) -> Attempt:
    while True:
        tick.reap_gates(app, attempt.mission_id)
        with app.log.read() as view:
            attempt = view.of(Attempts)[attempt.attempt_id]
        if not attempt.running or (give_up and give_up()):
            return attempt
        app.programs.sleep(POLL_S)


def _collect(app: App, attempt: Attempt) -> Gated:
    outcome = attempt.outcome or gating.CUT_SHORT
    with app.log.transaction() as log:
        current, mission = queue.with_mission(log, attempt.attempt_id)
        log.append(*gating.collect(current, log.now))
        refusal = refusal_of(log, attempt, outcome)
    if refusal:
        raise refusal
    heard = [] if current.collected else list(outcome.text)
    return Gated(**asdict(Posted.of(mission)), candidate=mission.candidate, feedback=heard)


def _run_of(view: View, attempt: Attempt, outcome: GateOutcome) -> GateRun | None:
    commit = attempt.order.commit
    last = next((each for each in reversed(runs.gate_runs(view, attempt.mission_id)) if each.commit == commit), None)
    return last if last and last.result is outcome.result else None
