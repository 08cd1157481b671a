"""What happens to an attempt."""

from enum import StrEnum

from remit.domain.events import Event
from remit.domain.gates import GateResult
from remit.domain.missions.letters import Decision, Phase
from remit.domain.missions.warnings import CandidateWarning
from remit.domain.processes import Process
from remit.domain.refusals import Code, Refusal
from remit.domain.runs.retries import Retries
from remit.domain.stamps import Stamp
from remit.domain.values import Value


class Role(StrEnum):
    BUILD = "build"
    JUDGE = "judge"
    UPDATE = "update"
    """Bring withdrawn work up to date with its predecessors and gate it again, with no agent."""
    GATE = "gate"
    """Only run the gate, on a commit that a person or their own agent made."""

    @property
    def is_a_runners(self) -> bool:
        """Whether it works on a runner's branch. The others only read a commit."""
        return self in (Role.BUILD, Role.UPDATE)


class Recall(StrEnum):
    """Why an attempt is to end though its mission goes on."""

    PLAN_STOPPED = "plan_stopped"
    PREDECESSOR = "predecessor"
    """The owner turned down the work that it builds on."""
    DIED = "died"
    REPLACED = "replaced"
    """Its gate gave way to a runner or to another gate, as for a newer commit."""
    STOPPED = "stopped"
    """The owner stopped its gate."""


class Resumption(Value, frozen=True):
    """What an interrupted attempt leaves for the one that goes on from it, beside the work on its branch."""

    retries: Retries = Retries()
    tree: str | None = None
    """The tree that would be no change, since the interrupted one began with it."""
    commit: str | None = None
    """The work of a failed mission, if it was still to be merged in."""
    workspace: str | None = None
    """The name of its worktree, if that had to be kept, as in the middle of a merge."""


class Asker(Value, frozen=True):
    """Someone who waits for a gate, which so starts at once and takes no slot."""

    root: str
    """The checkout that holds the commit."""
    branch: str | None
    agent: str | None
    """Its name, as its hooks give it."""
    hears: bool
    """It is an agent, which is told what the owner said of the work."""
    may_leave: bool
    """Its call has a time limit, so a worker runs the gate."""


class Order(Value, frozen=True):
    """What is to be attempted."""

    role: Role
    runner_id: str
    runner: str
    cap_usd: float
    automatic: bool
    """The sweep caused it, so it counts against the daily ceiling."""
    commit: str | None = None
    """The candidate that a judge reads, or the commit that a gate proves."""
    plan_id: str | None = None
    """The plan whose start allows it, and against whose budget it counts."""
    resumes: Resumption | None = None
    by: str | None = None
    """The agent that ordered a gate."""
    asker: Asker | None = None

    @property
    def takes_slot(self) -> bool:
        return self.asker is None


class Hold(Value, frozen=True):
    """Why a mission could not be started. Nothing was spent."""

    code: Code
    message: str
    next_move: str
    output_tail: str = ""
    grounds: str | None = None
    """A digest of the tree, gate and block that it was found on. While they stay, the sweep is slow to try again."""
    order: Order | None = None
    """The one for which there was no room. Money and runners change with no sweep, so a view asks about it anew."""

    @classmethod
    def of(cls, refusal: Refusal, grounds: str | None = None) -> "Hold":
        output_tail = str(refusal.evidence.get("output_tail", ""))
        return cls(refusal.code, refusal.message, refusal.next_move, output_tail, grounds)


class GateOutcome(Value, frozen=True):
    """How an attempt to gate ended."""

    result: GateResult | None = None
    """None if it was refused before the gate had one."""
    refusal: Hold | None = None
    """Why it made no candidate."""
    text: tuple[str, ...] = ()
    """What the owner had said of the work, for the agent that asked."""


class Opinion(Value, frozen=True):
    commit: str
    judge: str
    decision: Decision
    gist: str
    abstained: bool = False

    def is_overridden_by(self, owners_phase: Phase) -> bool:
        """Whether the owner decided against it."""
        return (self.decision is Decision.APPROVE) != (owners_phase is Phase.LANDED)


class AttemptEvent(Event, frozen=True):
    mission_id: str
    brain_id: str

    @property
    def stream(self) -> str:
        return attempts_stream(self.mission_id)


def attempts_stream(mission_id: str) -> str:
    return f"attempts_{mission_id}"


class AttemptQueued(AttemptEvent, frozen=True):
    """An attempt at a mission was ordered, and waits for its turn."""

    topic = "attempt.queued"
    attempt_id: str
    order: Order
    host: str
    stamp: Stamp | None = None


class AttemptClaimed(AttemptEvent, frozen=True):
    """A process took the attempt on: first the one that found it a slot, then its worker."""

    topic = "attempt.claimed"
    attempt_id: str
    process: Process


class AttemptRecalled(AttemptEvent, frozen=True):
    """An attempt is to end without failing its mission, whose work is kept for a later one."""

    topic = "attempt.recalled"
    attempt_id: str
    recall: Recall


class QuestionAsked(AttemptEvent, frozen=True):
    """An agent asked the owner this, and the queued attempt waits for the answer."""

    topic = "attempt.asked"
    attempt_id: str
    text: str


class QuestionAnswered(AttemptEvent, frozen=True):
    """The owner answered, so the attempt may start. The answer is the mission's feedback."""

    topic = "attempt.answered"
    attempt_id: str
    stamp: Stamp | None = None


class AttemptStopped(AttemptEvent, frozen=True):
    """The owner stopped an attempt in the Hall."""

    topic = "attempt.stopped"
    attempt_id: str
    stamp: Stamp


class AttemptEnded(AttemptEvent, frozen=True):
    """An attempt is over, whatever came of it."""

    topic = "attempt.ended"
    attempt_id: str
    kept_worktree: str | None = None
    """Its worktree, if that had to stay since it holds something that is not on the mission's branch."""
    outcome: GateOutcome | None = None


class OutcomeCollected(AttemptEvent, frozen=True):
    """A caller was told how a gate ended, so that the next call asks for a new run."""

    topic = "attempt.collected"
    attempt_id: str


class WorkWarned(AttemptEvent, frozen=True):
    """A runner left something out of its commits, or acted outside its worktree. Later candidates say so."""

    topic = "attempt.warned"
    warnings: tuple[CandidateWarning, ...]


class MissionHeld(AttemptEvent, frozen=True):
    """The sweep held a mission back from its next attempt, for this reason."""

    topic = "attempt.held"
    hold: Hold
    resumes: Resumption | None = None
    """What the attempt was to go on from. The sweep then tries again, since nobody else is expected to."""


class GateChecked(AttemptEvent, frozen=True):
    """A gate was run before an attempt, to learn whether it works on the base. Format 2 has `GateTried` for that."""

    topic = "attempt.gate_checked"
    key: str
    """A digest of the host, the tree and the gate."""
    result: GateResult
    output_tail: str


class CandidateJudged(AttemptEvent, frozen=True):
    """A runner gave its opinion of a mission's candidate."""

    topic = "attempt.judged"
    opinion: Opinion
