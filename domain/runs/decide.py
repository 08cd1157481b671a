"""Rules for starting a run, calling its program, trying again and finishing."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import reduce

from msgspec.structs import replace

from remit.domain.callers import Caller
from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.limits import MAX_TEXT_BYTES
from remit.domain.processes import Process
from remit.domain.refusals import Code, Refusal
from remit.domain.runners import hold_rules
from remit.domain.runners.events import Runner
from remit.domain.runners.holds import RunnerHold, release
from remit.domain.runners.spec import Mode, Policy
from remit.domain.runs import events
from remit.domain.runs.cost import Cost
from remit.domain.runs.events import Lineage, Purpose, Referral, RunEvent, RunStatus, SkipReason
from remit.domain.runs.hand_offs import Peer, referrals
from remit.domain.runs.questions import question_in
from remit.domain.runs.replies import Reply
from remit.domain.runs.state import STOPPED, Run, RunEnding, evolve
from remit.domain.secrets import mask
from remit.domain.wording import dollars

_CUT = b"[Its start was left out.]\n"


class NextStep(Enum):
    RETRY = auto()
    HAND_OFF = auto()
    END = auto()


def require_outside_run(caller: Caller) -> None:
    """Refuse a new run to the agent of another. It may only hand off, which its own run pays for."""
    if caller.run_id:
        message = "A run that started another would escape its own budget."
        raise Refusal(Code.HANDOFF_REFUSED, message, "Hand the task over with `remit peer ask NAME TASK`.")


def start(
    run_id: str,
    runner: Runner,
    task: str,
    setting: events.RunSetting,
    process: Process,
    name_taken: bool,
    at: Instant,
    cap_usd: float | None = None,
    policy: Policy | None = None,
    lineage: Lineage | None = None,
) -> events.RunStarted:
    """Start a run, with its runner's name, cap and policy unless the name is taken or others are given."""
    agent = f"{runner.name}/{run_id[-6:]}" if name_taken else runner.name
    who = (run_id, setting.brain_id, runner.runner_id, runner.name, agent)
    terms = (runner.spec.max_cost_usd if cap_usd is None else cap_usd, policy or runner.spec.delegation, lineage)
    secrets = tuple(each.name for each in runner.spec.secrets)
    return events.RunStarted(*who, task, setting, *terms, process, secrets, at=at)


def fork(run: Run, brain_id: str | None, home_name: str | None) -> Lineage:
    """The lineage of a repeat of a run, which must be in the brain where that was. `home_name` names that brain."""
    if run.setting.brain_id != brain_id:
        where = f"the brain {home_name}" if home_name else "no repository"
        raise Refusal(Code.BRAIN_MISMATCH, f"That run was in {where}.", "Fork it there.", run_id=run.run_id)
    return Lineage(events.LineageKind.FORK, run.run_id, run.runner_id, 0, ())


def start_call(
    run: Run, purpose: Purpose, at: Instant, held: RunnerHold | None = None
) -> events.CallStarted | RunEnding:
    """Give a call its budget, or say how the run ends if it is over, has no money left, or its runner is `held`."""
    if not run.running:
        return STOPPED
    if run.budget.left <= 0:
        return RunEnding(RunStatus.BUDGET, remark=f"It has spent {dollars(run.budget.spent)}, and may spend no more.")
    if held and purpose is not Purpose.TRIAL:
        return RunEnding(RunStatus.UNAVAILABLE, remark=held.message)
    budget = run.budget.agent_budget(run.policy.set_aside if purpose is Purpose.WORK else 0)
    return events.CallStarted(*run.ids, purpose, budget, at=at)


def end_call(run: Run, reply: Reply, at: Instant) -> list[RunEvent]:
    """Record how the open call came out. There is none if the run was finished meanwhile."""
    if run.current_call is None:
        return []
    ended = events.CallEnded(*run.ids, run.current_call, reply.status, reply.cost_usd, reply.turns, at=at)
    return [replace(ended, program=reply.program, usage=reply.usage)]


def hold_after(held: RunnerHold | None, runner: Runner, purpose: Purpose, reply: Reply, at: Instant) -> Sequence[Event]:
    """Hold a runner whose call met an outage, or forget the holds of one that worked. A trial can only lift a hold."""
    worked = reply.status is RunStatus.SUCCESS
    if purpose is Purpose.TRIAL:
        return release(held, at) if worked else []
    if reply.outage:
        return hold_rules.hold(held, runner, reply.outage, at)
    return hold_rules.after_answer(held, at) if worked else []


def with_question(reply: RunEnding, prompt: str) -> RunEnding:
    """An agent that asks has neither succeeded nor failed, whichever its program says."""
    has_answered = reply.status in (RunStatus.SUCCESS, RunStatus.FAILURE)
    question = question_in(mask(reply.output), prompt) if has_answered else None
    return RunEnding(RunStatus.NEEDS_YOU, reply.output, question) if question else reply


def after_try(status: RunStatus, retried: int, retries: int) -> NextStep:
    """Only a failed check is tried again. A peer gets the task once the retries, or the money for them, are spent."""
    if status is RunStatus.VERIFY_FAILED:
        return NextStep.RETRY if retried < retries else NextStep.HAND_OFF
    return NextStep.HAND_OFF if retried and status is RunStatus.BUDGET else NextStep.END


def ending_for(error: Refusal | OSError) -> RunEnding:
    """End a run that an error cut short. A set-up that could not run does not count against its runner."""
    unrunnable = isinstance(error, Refusal) and error.code is Code.GATE_UNRUNNABLE
    return RunEnding(RunStatus.CANCELLED if unrunnable else RunStatus.FAILURE, remark=str(error))


def finish(
    run: Run, parent: Run | None, ending: RunEnding, peers: Sequence[Peer] | None, delegated: Cost, at: Instant
) -> list[RunEvent]:
    """End a run, and charge the `parent` that handed it the task. The first to finish a run says how it ended.

    A call that never reported leaves its cost unknown. `peers` is None where nobody looked for them.
    """
    if not run.running:
        return []
    said = (_as_stored(ending.output), _as_stored(ending.remark))
    decided = end_call(run, Reply(ending.status, ""), at)
    decided.append(events.RunFinished(*run.ids, ending.status, *said, _final_referrals(run, peers), at=at))
    if parent:
        ended, mode = reduce(evolve, decided, run), parent.hand_off_to(run.run_id).mode
        cost = ended.cost_with(delegated)
        whole_usd = None if cost.unknown_calls else cost.known_usd
        outcome = (mode, run.runner, run.run_id, ending.status, whole_usd, ended.charged_usd)
        decided.append(events.HandOffFinished(parent.run_id, parent.setting.brain_id, *outcome, at=at))
    return decided


def _final_referrals(run: Run, peers: Sequence[Peer] | None) -> tuple[Referral, ...]:
    """List the peers that were not used: beside a chosen one, only the unfit. A reason given during the run stays."""
    listing = run.hand_offs or run.policy.allows(Mode.MODEL_CHOICE)
    listed = referrals(peers, SkipReason.LISTED) if listing and peers is not None else ()
    latest = {referral.harness: referral for referral in (*listed, *run.referrals)}.values()
    return tuple(each for each in latest if not run.hand_offs or each.reason is SkipReason.BELOW_FITNESS)


def _as_stored(text: str) -> str:
    """Mask a text and cut it to the limit. The end of an answer is its conclusion, so a long one loses its start."""
    whole = mask(text).encode()
    kept = whole if len(whole) <= MAX_TEXT_BYTES else _CUT + whole[len(_CUT) - MAX_TEXT_BYTES :]
    return kept.decode(errors="ignore")
