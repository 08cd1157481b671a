"""Queueing gates for work that is ready: when someone asks for all of it, and by itself in a brain armed for that."""

from collections.abc import Collection, Iterable, Sequence

from remit.domain.attempts import gating
from remit.domain.attempts.events import Order
from remit.domain.attempts.state import Attempt, AttemptState
from remit.domain.callers import Caller
from remit.domain.gates import GateResult
from remit.domain.missions.letters import Candidate
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp
from remit.domain.values import Value
from remit.projections.attempts import Attempts
from remit.projections.board import Board
from remit.service.app import App
from remit.service.attempts import tick
from remit.service.attempts.gate import refusal_of
from remit.service.brains.binding import bind, sight
from remit.service.home import is_paused
from remit.service.missions.lookup import mission_in_subject
from remit.service.ports.log import Transaction, View
from remit.service.ports.processes import Stop
from remit.service.presences import agent_behind
from remit.service.queries.mission_states import reading_states
from remit.service.queries.ready_missions import due_a_gate, ready


class GateEnding(Value, frozen=True):
    mission_id: str
    title: str
    commit: str | None
    result: GateResult | None
    """None if it was refused before the gate had a result."""
    candidate: Candidate | None
    refusal: dict[str, object] | None


class GatedAll(Value, frozen=True):
    missions: list[GateEnding]


def gate_ready(app: App, caller: Caller) -> GatedAll:
    """Gate the brain's ready missions within the slots, and wait. An agent's own turn holds none back."""
    if caller.run_id:  # It would also wait for the slot that its own run holds.
        message = "A runner gates no work but its own, which Remit does when it ends."
        raise Refusal(Code.OWNER_ONLY, message, "Do without it.", marker=caller.marker)
    binding = bind(app, caller)
    asker = agent_behind(app, caller, binding.checkout.branch)
    tick.reap_gates(app)
    with reading_states(app) as states:
        seen, followed = sight(app, states.view, caller), states.view.of(Board).followed_in([binding.brain.brain_id])
        missions = ready(states, [each for each in followed if seen.shows(each.mission_id)], asker)
    with app.log.transaction() as log:
        for mission in missions:
            _queue(app, log, mission, gating.gate_order(_newest(mission), by=caller.agent))
    return GatedAll(_await(app, missions, for_agent=bool(caller.marker)))


def gate_shown(app: App, stamp: Stamp) -> list[tuple[Mission, Refusal]]:
    """Queue the gates of the commits that a page showed, and give the missions that have moved on since."""
    refused, commits = [], [each.partition(":")[2] for each in stamp.subjects]
    tick.reap_gates(app)
    with reading_states(app) as states:
        missions = states.current([mission_in_subject(states.view, each) for each in stamp.subjects])
    with app.log.transaction() as log:
        for mission, commit in zip(missions, commits, strict=True):
            try:
                gating.require_ungated(mission, commit)
            except Refusal as refusal:
                refused.append((mission, refusal))
            else:
                _queue(app, log, mission, gating.gate_order(commit), stamp)
    tick.drain(app)
    return refused


def gate_commit(app: App, mission_id: str, commit: str) -> None:
    """Queue the gate of one commit, and start it if there is room."""
    with app.log.transaction() as log:
        _queue(app, log, log.of(Board)[mission_id], gating.gate_order(commit))
    tick.drain(app)


def await_gate(app: App, mission_id: str, commit: str, stop: Stop) -> None:
    """Wait until the gate that was queued for a commit has ended, or `stop` says so."""
    with app.log.patiently():
        while not stop():
            tick.reap_gates(app)
            tick.drain(app)
            with app.log.read() as view:
                attempt = gating.gate_on(view.of(Attempts).on_host(mission_id, app.host), commit)
            if attempt is None or attempt.state is AttemptState.ENDED:
                return
            app.programs.sleep(tick.POLL_S)


def queue_due(app: App, mission_ids: Collection[str]) -> list[str]:
    """Queue a gate for each of these missions that Remit gates by itself now, and name them."""
    with reading_states(app) as states:
        due = due_a_gate(states, (states.view.of(Board)[name] for name in mission_ids))
    if not due:
        return []
    with app.log.transaction() as log:
        orders = () if is_paused(log) else ((each, gating.gate_order(_newest(each), automatic=True)) for each in due)
        return [mission.mission_id for mission, order in orders if _queue(app, log, mission, order)]


def _queue(app: App, log: Transaction, mission: Mission, order: Order, stamp: Stamp | None = None) -> bool:
    attempts = log.of(Attempts).on_host(mission.mission_id, app.host)
    log.append(*(queued := gating.queue(attempts, mission, order, app.new_id("att"), app.host, stamp, log.now)))
    return bool(queued)


def _newest(mission: Mission) -> str:
    assert mission.work is not None
    assert mission.work.commit is not None
    return mission.work.commit


def _await(app: App, missions: Sequence[Mission], *, for_agent: bool) -> list[GateEnding]:
    """Follow each commit and not its attempt, which another may replace."""

    def endings(view: View) -> list[GateEnding] | None:
        attempts = list(_gates_of(app, view, missions))
        if any(each.state is not AttemptState.ENDED for each in attempts):
            return None
        return [_ending(view, *pair) for pair in zip(missions, attempts, strict=True)]

    return tick.repeat_until(app, endings, for_agent=for_agent) if missions else []


def _gates_of(app: App, view: View, missions: Iterable[Mission]) -> Iterable[Attempt]:
    for mission in missions:
        attempt = gating.gate_on(view.of(Attempts).on_host(mission.mission_id, app.host), _newest(mission))
        assert attempt is not None
        yield attempt


def _ending(view: View, mission: Mission, attempt: Attempt) -> GateEnding:
    outcome = attempt.outcome or gating.CUT_SHORT
    refusal, candidate = refusal_of(view, attempt, outcome), view.of(Board)[mission.mission_id].candidate
    about = (mission.mission_id, mission.title, attempt.order.commit, outcome.result)
    return GateEnding(*about, None if refusal else candidate, refusal.document() if refusal else None)
