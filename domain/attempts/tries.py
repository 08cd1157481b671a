"""A builder's tries: what follows each of them and the last, and which packet they can be given."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from remit.domain.attempts.events import Hold, Resumption
from remit.domain.delegation.grades import Outcome
from remit.domain.delegation.packet import PACKET_HEADING, Packet
from remit.domain.delegation.state import Delegation, DelegationStatus
from remit.domain.feedback.events import FeedbackKind
from remit.domain.feedback.state import Delivery, TrackedFeedback
from remit.domain.gates import REFUSAL_TAIL_CHARACTERS, GateResult, GateRun, gate_refusal
from remit.domain.instants import Instant
from remit.domain.limits import MAX_NAMED_PATHS
from remit.domain.missions.letters import Draft, Phase, Reason, Work
from remit.domain.missions.state import Mission
from remit.domain.missions.warnings import CandidateWarning, WarningKind, described
from remit.domain.paths import covering
from remit.domain.refusals import Refusal
from remit.domain.runs.events import RunStatus
from remit.domain.runs.retries import Retries
from remit.domain.runs.state import RunEnding

_REASONS = {RunStatus.TIMEOUT: Reason.TIMEOUT, RunStatus.CANCELLED: Reason.CANCELLED, RunStatus.BUDGET: Reason.BUDGET}


def to_catch_up_from(mission: Mission) -> str | None:
    """Name the mission that this one retries, if nobody has begun on it: the target may have moved while it waited."""
    return mission.retry_of if mission.phase is Phase.JUDGING else None


def breach(runner: str, touched: Iterable[str], fences: Sequence[str]) -> RunEnding | None:
    """Fail a try that changed a fenced path."""
    if not (breached := sorted({path for path in touched if covering(fences, path)})):
        return None
    remark = f"{runner} changed what it must not touch: {', '.join(breached[:MAX_NAMED_PATHS])}."
    return RunEnding(RunStatus.FAILURE, remark=remark, reason=Reason.BREACH)


def begun_by_others(mission: Mission) -> str | None:
    """The last commit that was made for a mission. What its branch held as it was opened may be unrelated."""
    work = mission.work
    return work.commit if work and work.is_on_branch and not work.merged_into and work.commit != mission.head else None


def tree_to_change(mission: Mission, start_tree: str, resumes: Resumption | None, *, sent_back: bool) -> str | None:
    """The tree that would be no change. A retry or a task may find its work done, unless it was sent back."""
    if resumes:
        return resumes.tree
    return None if mission.phase is Phase.JUDGING or (mission.is_linked and not sent_back) else start_tree


def no_change(runner: str, work: Work, to_change: str | None) -> RunEnding | None:
    """Fail a try that changed nothing."""
    if work.paths and work.tree != to_change:
        return None
    return RunEnding(RunStatus.FAILURE, remark=f"{runner} changed nothing.", reason=Reason.NO_CHANGE)


def unfinished(refusal: Refusal) -> RunEnding:
    """Fail a try that Remit declined to commit, with what the agent must do in its next."""
    return RunEnding(
        RunStatus.VERIFY_FAILED, remark=f"{refusal.message} {refusal.next_move}", reason=Reason.AGENT_FAILED
    )


def hook_failure(warnings: Iterable[CandidateWarning]) -> RunEnding | None:
    """Fail a try that the pre-commit hook refuses, as a red gate would."""
    if refused := next((each for each in warnings if each.kind is WarningKind.PRE_COMMIT_REFUSED), None):
        return RunEnding(
            RunStatus.VERIFY_FAILED, remark=f"{refused.headline}.\n{refused.text}", reason=Reason.GATE_FAILED
        )
    return None


def with_left_out(failure: RunEnding, left_out: Iterable[CandidateWarning]) -> RunEnding:
    """Tell the agent what the commit lacks, since the same check may pass in its own worktree."""
    return replace(failure, remark="\n".join([failure.remark, *map(described, left_out)]))


def gate_failure(run: GateRun) -> RunEnding | None:
    """Fail a try whose gate is red, with the output for its next. With no verdict, the run ends and nobody failed."""
    if run.result is GateResult.GREEN:
        return None
    remark = f"The gate `{run.command}` is {run.result}.\n{run.output_tail[-REFUSAL_TAIL_CHARACTERS:]}"
    if not run.result.is_verdict:
        return RunEnding(RunStatus.CANCELLED, remark=remark)
    return RunEnding(RunStatus.VERIFY_FAILED, remark=remark, reason=Reason.GATE_FAILED)


def gate_hold(mission_id: str, run: GateRun) -> Hold | None:
    """Hold a mission whose gate gave no verdict on a try. Its work waits on its branch."""
    if run.result.is_verdict:
        return None
    hold = Hold.of(gate_refusal(run))
    return replace(hold, next_move=f"{hold.next_move} The work is kept: `remit mission gate {mission_id}` gates it.")


def next_try_letter(mission: Mission, runner: str) -> Draft | None:
    """Take a mission whose gate was red back to `executing`."""
    return Draft(Phase.EXECUTING, runner) if mission.phase is Phase.GATE else None


def last_ending(ending: RunEnding, *, vanished: bool) -> RunEnding:
    """Blame a failure on the worktree, if that was deleted under the agent."""
    if vanished and ending.status is not RunStatus.SUCCESS:
        return RunEnding(RunStatus.CANCELLED, remark="Its worktree vanished.", reason=Reason.ABANDONED)
    return ending


def outcome_of(ending: RunEnding) -> Outcome | None:
    """The outcome that the debrief claims. An agent that was interrupted gets no debrief."""
    if ending.status.is_interruption:
        return None
    return Outcome.SUCCESS if ending.status is RunStatus.SUCCESS else Outcome.FAILURE


def reason_of(ending: RunEnding) -> Reason:
    """The reason with which the mission fails."""
    return ending.reason or _REASONS.get(ending.status, Reason.AGENT_FAILED)


def is_told_in_full(feedback: TrackedFeedback, history: Sequence[TrackedFeedback], tip: str, retries: Retries) -> bool:
    """Whether a prompt gives all of this feedback, and not only the owner's words: if it is new, or still holds.

    A retry's own prompt has the red output already.
    """
    if retries.used and feedback.kind is FeedbackKind.RED_GATE:
        return False
    return feedback.delivery is Delivery.PENDING or (feedback is history[-1] and feedback.holds_at(tip))


def preface_of(packet: Packet | None) -> str:
    """What stands before the packet itself: a charter's quoted report, and its instructions."""
    return packet.prompt_markdown.partition(f"{PACKET_HEADING} {packet.delegation_id}")[0] if packet else ""


def says_its_task(packet: Packet) -> bool:
    """One that was made to follow another prompt does not."""
    return bool(preface_of(packet)) or packet.task in packet.prompt_markdown


def serves_a_runner(delegation: Delegation, now: Instant) -> bool:
    return delegation.status_at(now) is DelegationStatus.LIVE and says_its_task(delegation.packet)
