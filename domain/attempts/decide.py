"""Which events follow for an attempt, from the queue to its end."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from remit.domain.attempts import events
from remit.domain.attempts.capacity import Capacity
from remit.domain.attempts.events import AttemptEvent, Hold, Opinion, Order, Recall, Role
from remit.domain.attempts.leftovers import Leftovers
from remit.domain.attempts.plan import HoldBack, Start, is_news
from remit.domain.attempts.state import Attempt, AttemptState, Held, branch_of, is_wanted, needs_work
from remit.domain.callers import Caller, require_owner
from remit.domain.instants import Instant
from remit.domain.limits import MAX_NAMED_PATHS
from remit.domain.missions.decide import check_transition
from remit.domain.missions.letters import Draft, Phase, Reason
from remit.domain.missions.state import Mission
from remit.domain.processes import Process
from remit.domain.refusals import Code, Refusal
from remit.domain.reports.decide import require_unresolved
from remit.domain.reports.state import ReportState
from remit.domain.runners.events import Runner
from remit.domain.runs.events import RunSetting
from remit.domain.stamps import Stamp

NOTHING_LEFT = Draft(Phase.EXECUTING, note="On top of its predecessors' newest work, its own changes nothing.")


def build_order(runner: Runner, *, automatic: bool) -> Order:
    return Order(Role.BUILD, runner.runner_id, runner.name, runner.spec.max_cost_usd, automatic)


def judge_order(
    mission: Mission, judge: str, runner: Runner | None, opinion: Opinion | None, *, automatic: bool
) -> Order | None:
    """Order the brain's judge for a real, waiting candidate with no opinion. A judge that cannot run will say so."""
    if opinion or mission.candidate is None or mission.phase is not Phase.MERGE_WAIT or mission.synthetic:
        return None
    runner_id, cap_usd = (runner.runner_id, runner.spec.max_cost_usd) if runner else ("", 0.0)
    return Order(Role.JUDGE, runner_id, judge, cap_usd, automatic, mission.candidate.commit)


def spawn(
    open_attempts: Sequence[Attempt],
    mission: Mission,
    runner: Runner,
    attempt_id: str,
    host: str,
    stamp: Stamp | None,
    at: Instant,
) -> list[AttemptEvent]:
    """Queue the attempt that the owner ordered. A mission has one builder, but one that was interrupted gives way."""
    builder = next((each for each in open_attempts if each.order.role.is_a_runners), None)
    if builder and builder.question:
        next_move = f"Answer it with `remit mission answer {mission.mission_id} TEXT`."
        raise Refusal(Code.ALREADY_CLAIMED, f"{builder.order.runner} waits for an answer to its question.", next_move)
    if builder and not builder.gives_way:
        message = f"{builder.order.runner} has this mission already."
        next_move = f"Follow it with `remit mission logs {mission.mission_id} -f`."
        raise Refusal(Code.ALREADY_CLAIMED, message, next_move, attempt_id=builder.attempt_id)
    check_transition(mission, Phase.EXECUTING)
    order = build_order(runner, automatic=False)
    queued = events.AttemptQueued(mission.mission_id, mission.brain_id, attempt_id, order, host, stamp, at=at)
    gates = recall((each for each in open_attempts if each.order.role is Role.GATE), Recall.REPLACED, at)
    return [*gates, _ended(builder, None, at), queued] if builder else [*gates, queued]


def start_new(
    open_attempts: Sequence[Attempt],
    mission: Mission,
    step: Start,
    judge: Order | None,
    capacity: Capacity,
    attempt_id: str,
    process: Process,
    at: Instant,
) -> list[AttemptEvent]:
    """Queue and claim a planned attempt, unless another sweep was quicker or the mission has changed since.

    `judge` is the order that the mission's candidate needs now, if any.
    """
    if open_attempts or mission != step.mission or not capacity.fits(step.order):
        return []
    if step.order.role is Role.JUDGE and step.order != judge:
        return []
    ids = (mission.mission_id, mission.brain_id, attempt_id)
    return [events.AttemptQueued(*ids, step.order, process.host, at=at), events.AttemptClaimed(*ids, process, at=at)]


def hold_back(
    held: Held | None, open_attempts: Sequence[Attempt], mission: Mission, step: HoldBack, at: Instant
) -> list[AttemptEvent]:
    """Record a planned hold, unless another sweep was quicker or the mission has changed since."""
    if open_attempts or mission != step.mission or not is_news(step.hold, held):
        return []
    return [events.MissionHeld(mission.mission_id, mission.brain_id, step.hold, at=at)]


def drop(attempt: Attempt, mission: Mission, at: Instant) -> list[AttemptEvent]:
    """End a queued attempt that its mission no longer needs."""
    unneeded = attempt.state is AttemptState.QUEUED and not is_wanted(attempt, mission)
    return [_ended(attempt, None, at)] if unneeded else []


def claim(attempt: Attempt, mission: Mission, capacity: Capacity, process: Process, at: Instant) -> list[AttemptEvent]:
    """Give a queued attempt a slot, exactly once."""
    starts = attempt.state is AttemptState.QUEUED and is_wanted(attempt, mission) and capacity.fits(attempt.order)
    return [_claimed(attempt, process, at)] if starts else []


def pass_claim(attempt: Attempt, worker: Process | None, at: Instant) -> list[AttemptEvent]:
    """Pass the claim to the worker. With no worker the attempt ends, so that it holds no slot."""
    if not attempt.running:
        return []
    return [_claimed(attempt, worker, at) if worker else _ended(attempt, None, at)]


def end(attempt: Attempt, kept_worktree: str | None, at: Instant) -> list[AttemptEvent]:
    """End a running attempt. One that was taken for dead has ended already, and its worker records nothing more."""
    return [_ended(attempt, kept_worktree, at)] if attempt.running else []


def recall(attempts: Iterable[Attempt], why: Recall, at: Instant) -> list[AttemptEvent]:
    """Have open attempts end, and leave their missions as they are. A question stays open."""
    wanted = (
        each for each in attempts if each.state is not AttemptState.ENDED and not (each.recalled or each.question)
    )
    return [events.AttemptRecalled(each.mission_id, each.brain_id, each.attempt_id, why, at=at) for each in wanted]


def outlives(dead: Attempt, earlier: Iterable[Attempt]) -> bool:
    """Whether a mission outlives its worker. A plan's task does so once: nobody is there at night to retry it."""
    has_died_before = any(each.recalled is Recall.DIED and each.order.role is dead.order.role for each in earlier)
    return bool(dead.order.plan_id or dead.order.role is Role.UPDATE) and not has_died_before


def recall_dead(attempt: Attempt, earlier: Iterable[Attempt], at: Instant) -> list[AttemptEvent]:
    return recall([attempt], Recall.DIED, at) if outlives(attempt, earlier) else []


def conflict_letter(paths: Sequence[str]) -> Draft:
    """Leave withdrawn work to an agent, since it conflicts with its predecessors' newest."""
    return Draft(
        Phase.EXECUTING, note=f"It conflicts with the work before it, in {', '.join(paths[:MAX_NAMED_PATHS])}."
    )


def give_up(attempt: Attempt, mission: Mission, hold: Hold, kept: str | None, at: Instant) -> list[AttemptEvent]:
    """End an attempt before any spend. Its mission waits, with the cause."""
    ended = end(attempt, kept, at)
    if ended and needs_work(mission) and not attempt.recalled:
        return [*ended, events.MissionHeld(mission.mission_id, mission.brain_id, hold, attempt.order.resumes, at=at)]
    return ended


def give_opinion(attempt: Attempt, mission: Mission, opinion: Opinion, at: Instant) -> list[AttemptEvent]:
    """End a judge's attempt. Its opinion stands beside the candidate, in no letter, so that it moves nothing."""
    ended = end(attempt, None, at)
    if ended and is_wanted(attempt, mission):
        return [events.CandidateJudged(attempt.mission_id, attempt.brain_id, opinion, at=at), *ended]
    return ended


def queue_judge(
    open_attempts: Sequence[Attempt], mission: Mission, order: Order | None, attempt_id: str, host: str, at: Instant
) -> list[AttemptEvent]:
    """Queue the judge, if there is one, for the candidate that a builder has just made."""
    if order is None or open_attempts:
        return []
    return [events.AttemptQueued(mission.mission_id, mission.brain_id, attempt_id, order, host, at=at)]


def run_terms(attempt: Attempt, runner: Runner, folder: str) -> tuple[RunSetting, float]:
    """The setting and the cap of the attempt's run. A cap that was raised since the order was never reserved."""
    order, mission_id = attempt.order, attempt.mission_id
    workspace = attempt.attempt_id if order.role is Role.BUILD else None
    setting = RunSetting(attempt.brain_id, folder, mission_id, mission_id, workspace, order.automatic)
    return setting, min(order.cap_usd, runner.spec.max_cost_usd)


def first_try_letter(attempt: Attempt, runner: Runner, delegation_id: str | None) -> Draft:
    """Move the mission to `executing`, on the branch that its runners work on."""
    return Draft(
        Phase.EXECUTING,
        runner.name,
        branch=branch_of(attempt.mission_id),
        runner_id=runner.runner_id,
        delegation_id=delegation_id,
        capability=runner.spec.capability,
    )


def failure_letter(attempt: Attempt, mission: Mission, reason: Reason, note: str, left: Leftovers) -> Draft | None:
    """Fail a builder's mission. One that has ended stays as it is, and so does a candidate that its agent gated."""
    if not needs_work(mission) or attempt.recalled:
        return None
    if reason is Reason.NO_CHANGE and left.warnings:  # It did change something, in some other place.
        note = f"{attempt.order.runner} left no change on the mission's branch."
    note = "\n".join([note, *left.described()])
    return Draft(Phase.FAILED, attempt.order.runner, note, runner_id=attempt.order.runner_id, reason=reason)


def cancel_letter(by: str | None) -> Draft:
    return Draft(Phase.FAILED, by, reason=Reason.CANCELLED)


def check_retry(failed: Mission, caller: Caller, report: ReportState | None = None) -> None:
    """Refuse to retry a mission that has not failed. Only the owner retries a charter, which the sweep would start."""
    if failed.phase is not Phase.FAILED:
        message = f"Only a failed mission is retried, and this one is in {failed.phase}."
        next_move = f"See `remit mission show {failed.mission_id}`."
        raise Refusal(Code.INVALID_TRANSITION, message, next_move, phase=failed.phase)
    if failed.report_id:
        require_owner(caller, "retry a charter")
    if report:
        require_unresolved(report)


def retry_letter(failed: Mission, caller: Caller, task: str, branch: str | None, delegation_id: str | None) -> Draft:
    """Open the retry of a failed mission. With no packet to hold its task, its title does."""
    title = failed.title if delegation_id else task
    letter = Draft(Phase.JUDGING, caller.agent, title=title, block_id=failed.block_id, synthetic=failed.synthetic)
    return replace(letter, branch=branch, delegation_id=delegation_id)


def _claimed(attempt: Attempt, process: Process, at: Instant) -> AttemptEvent:
    return events.AttemptClaimed(attempt.mission_id, attempt.brain_id, attempt.attempt_id, process, at=at)


def _ended(attempt: Attempt, kept_worktree: str | None, at: Instant) -> AttemptEvent:
    return events.AttemptEnded(attempt.mission_id, attempt.brain_id, attempt.attempt_id, kept_worktree, at=at)
