"""Attempts that only run a mission's gate on one commit: who gets one, who shares one, and how it ends."""

from collections.abc import Container, Sequence

from msgspec.structs import replace

from remit.domain.attempts import decide, events
from remit.domain.attempts.events import Asker, AttemptEvent, GateOutcome, Hold, Order, Recall, Role
from remit.domain.attempts.state import Attempt, is_wanted, open_gates
from remit.domain.gates import GateResult, GateRun, gate_refusal
from remit.domain.instants import Instant, elapsed
from remit.domain.missions.letters import Work
from remit.domain.missions.state import Mission
from remit.domain.processes import Process
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp

PATIENCE_S = 40.0
"""How long a tool's call waits for its gate. The least patient clients give up after a minute."""
MAX_INTERRUPTIONS = 2
"""A gate may be what kills its worker, so Remit stops trying by itself."""
CUT_SHORT = GateOutcome(
    GateResult.INTERRUPTED,
    Hold(Code.GATE_INTERRUPTED, "The gate was interrupted, which says nothing of the work.", "Run it again."),
)


def gate_order(commit: str, *, automatic: bool = False, by: str | None = None, asker: Asker | None = None) -> Order:
    return Order(Role.GATE, "", "", 0.0, automatic, commit, by=by, asker=asker)


def gate_on(attempts: Sequence[Attempt], commit: str | None) -> Attempt | None:
    """Find the last gate that was ordered for a commit."""
    on_it = (each for each in reversed(attempts) if each.order.role is Role.GATE and each.order.commit == commit)
    return next(on_it, None)


def queue(
    attempts: Sequence[Attempt],
    mission: Mission,
    order: Order,
    attempt_id: str,
    host: str,
    stamp: Stamp | None,
    at: Instant,
) -> list[AttemptEvent]:
    """Queue a gate, unless an open one does as well. `attempts` are all of the mission's.

    It takes the place of any other, or an older commit's gate that ended last would replace the newer candidate.
    """
    others = open_gates(attempts)
    if any(_serves(each, order) for each in others) or (order.automatic and was_tried(attempts, order.commit)):
        return []
    queued = events.AttemptQueued(mission.mission_id, mission.brain_id, attempt_id, order, host, stamp, at=at)
    return [*decide.recall(others, Recall.REPLACED, at), queued]


def start_at_once(
    attempts: Sequence[Attempt], mission: Mission, order: Order, attempt_id: str, process: Process, at: Instant
) -> list[AttemptEvent]:
    """Queue and claim a gate that someone waits for, unless one is running on that commit."""
    queued = queue(attempts, mission, order, attempt_id, process.host, None, at)
    claimed = events.AttemptClaimed(mission.mission_id, mission.brain_id, attempt_id, process, at=at)
    return [*queued, claimed] if queued else []


def was_tried(attempts: Sequence[Attempt], commit: str | None) -> bool:
    """Whether a commit has had its turn, so that only a person or an agent gates it again."""
    gates = [each for each in attempts if each.order.role is Role.GATE and each.order.commit == commit]
    results = [each.outcome.result for each in gates if each.outcome and each.recalled is not Recall.REPLACED]
    interrupted = results.count(GateResult.INTERRUPTED)
    was_stopped = any(each.recalled is Recall.STOPPED for each in gates)
    return was_stopped or interrupted < len(results) or interrupted >= MAX_INTERRUPTIONS


def is_untried(attempts: Sequence[Attempt], judged: Container[str], commit: str | None, host: str) -> bool:
    """Whether Remit may gate a commit by itself: it has had no turn here, and no runner answers for its mission.

    `judged` are the commits that have had a verdict, or were a candidate.
    """
    if any(each.order.role.is_a_runners for each in attempts):
        return False
    return not was_tried([each for each in attempts if each.host == host], commit) and commit not in judged


def was_left_undone(attempt: Attempt, mission: Mission) -> bool:
    """Whether a gate ended with no result only because its own process was interrupted, died or no longer needed it."""
    has_no_result = attempt.outcome is None or attempt.outcome.result is GateResult.INTERRUPTED
    return not attempt.running and has_no_result and is_wanted(attempt, mission)


def made_by_itself(attempts: Sequence[Attempt], commit: str | None) -> bool:
    """Whether nobody asked for the gate that made this candidate. No judge is paid to read such a one."""
    last = gate_on(attempts, commit)
    return last is not None and last.order.automatic


def still_answers(attempt: Attempt, mission: Mission, work: Work, run: GateRun, conditions: str) -> bool:
    """Whether a call that could not wait for a gate is given this ended one's `run`, in place of a new run.

    Any result is given once. A slow gate's verdict is given every time, since a client may ask again unbidden.
    """
    if run.result is GateResult.INTERRUPTED or run.conditions not in (None, conditions):
        return False
    made = mission.candidate
    stands = made and (made.commit, made.base, made.block_versions) == (work.commit, work.base, work.block_versions)
    if run.result is GateResult.GREEN and not stands:
        return False
    if not run.result.is_verdict:
        return awaits_pick_up(attempt)
    return not attempt.collected or has_outlasted(attempt, attempt.ended_at or attempt.queued_at)


def awaits_pick_up(attempt: Attempt) -> bool:
    """Whether the call that started a gate has not been told how it ended."""
    asker = attempt.order.asker
    return bool(asker and asker.may_leave) and not (attempt.collected or attempt.recalled)


def has_outlasted(attempt: Attempt, now: Instant) -> bool:
    """Whether the call that asked for a gate has given up waiting for it."""
    return elapsed(attempt.queued_at, now) >= PATIENCE_S


def outcome_of(run: GateRun, heard: Sequence[str] = ()) -> GateOutcome:
    """The run itself is on the mission's record, so its output is not repeated here."""
    refusal = None if run.result is GateResult.GREEN else replace(Hold.of(gate_refusal(run)), output_tail="")
    return GateOutcome(run.result, refusal, tuple(heard))


def end(attempt: Attempt, outcome: GateOutcome | None, at: Instant) -> list[AttemptEvent]:
    """End a running gate. With no outcome it was no longer due, and its commit has not had its turn."""
    ids = (attempt.mission_id, attempt.brain_id, attempt.attempt_id)
    return [events.AttemptEnded(*ids, outcome=outcome, at=at)] if attempt.running else []


def collect(attempt: Attempt, at: Instant) -> list[AttemptEvent]:
    collected = events.OutcomeCollected(attempt.mission_id, attempt.brain_id, attempt.attempt_id, at=at)
    return [] if attempt.collected else [collected]


def require_ungated(mission: Mission, commit: str | None) -> None:
    """Refuse to gate a commit that is no longer the newest of a mission's unmerged work, or has been judged since."""
    work, judged = mission.work, (mission.red_commit, mission.candidate and mission.candidate.commit)
    is_newest = work and work.is_on_branch and work.commit == commit
    if not is_newest or commit in judged or mission.is_merged or mission.phase.final:
        message = "It had moved on before its turn came, so that commit was not gated."
        raise Refusal(Code.STALE_SCOPE, message, "Gate it again once it is ready.", mission_id=mission.mission_id)


def _serves(attempt: Attempt, order: Order) -> bool:
    """Whether an open gate makes an order needless. What Remit orders by itself never displaces what was asked for."""
    if order.automatic and not attempt.order.automatic:
        return True
    starts_as_soon = attempt.running or (order.asker is None and order.automatic == attempt.order.automatic)
    return attempt.order.commit == order.commit and starts_as_soon
