"""The events of a run, and the values that they hold."""

from enum import StrEnum

from remit.domain.events import Event
from remit.domain.processes import Process
from remit.domain.runners.spec import Mode, Policy
from remit.domain.usage.tokens import ModelUsage
from remit.domain.values import Value


class RunStatus(StrEnum):
    RUNNING = "running"
    SUCCESS = "success"
    FAILURE = "failure"
    VERIFY_FAILED = "verify_failed"
    TIMEOUT = "timeout"
    CANCELLED = "cancelled"
    BUDGET = "budget"
    UNAVAILABLE = "unavailable"
    """Its program met a usage limit, an overloaded service or a missing login."""
    NEEDS_YOU = "needs_you"
    """Its agent asked the owner a question."""

    @property
    def is_interruption(self) -> bool:
        """Whether the run ended before its work could be judged, through no fault of its own."""
        return self is RunStatus.CANCELLED or self.is_resumable

    @property
    def is_resumable(self) -> bool:
        """Whether a later run is to go on from it, once its runner is back or its question is answered."""
        return self in (RunStatus.UNAVAILABLE, RunStatus.NEEDS_YOU)


class LineageKind(StrEnum):
    DELEGATION = "delegation"
    FORK = "fork"


class Lineage(Value, frozen=True):
    kind: LineageKind
    parent_run_id: str
    parent_harness_id: str
    depth: int
    chain: tuple[str, ...]
    """The names of the runners that the task has passed through, the first one first."""


class SkipReason(StrEnum):
    """Why a peer was not given the task."""

    NO_CANDIDATES = "no_candidates"
    BELOW_FITNESS = "below_fitness"
    NONE_FIT = "none_fit"
    UNPARSABLE = "unparsable"
    DEPTH = "depth"
    CYCLE = "cycle"
    BUDGET = "budget"
    UNAVAILABLE = "unavailable"
    LISTED = "listed"


class Referral(Value, frozen=True):
    harness: str | None
    """The peer's name. None says that there was no peer at all."""
    description: str | None
    success_rate: float | None
    total_runs: int | None
    reason: SkipReason


class Fitness(Value, frozen=True):
    runs: int = 0
    success_rate: float | None = None
    mean_cost_usd: float | None = None
    """Of what was reported, over the runs that reported any, though they were stopped."""


class Purpose(StrEnum):
    WORK = "work"
    SELECTION = "selection"
    TRIAL = "trial"
    """To learn whether the program can work at all."""


class RunSetting(Value, frozen=True):
    """Where a run works, and for whom. A child has its parent's, but for a workspace of its own."""

    brain_id: str | None
    folder: str
    log: str
    """The name of its log file."""
    mission_id: str | None = None
    workspace: str | None = None
    """The name of its worktree, if its commits count."""
    automatic: bool = False

    @property
    def reads_only(self) -> bool:
        """Whether the run is a judge's, which alone works for a mission with no worktree of its own."""
        return bool(self.mission_id and not self.workspace)


class CallUsage(Value, frozen=True):
    """The tokens of one call, by model."""

    models: tuple[ModelUsage, ...]
    at_list_prices: bool = False
    lower_bound: bool = False
    """The program was stopped before it gave its total."""


class RunEvent(Event, frozen=True):
    run_id: str
    brain_id: str | None

    @property
    def stream(self) -> str:
        return self.run_id


class RunStarted(RunEvent, frozen=True):
    """A runner was started on a task, with a cap on what it may spend."""

    topic = "run.started"
    runner_id: str
    runner: str
    agent: str
    """The name of its presence."""
    task: str
    setting: RunSetting
    cap_usd: float
    policy: Policy
    lineage: Lineage | None
    process: Process
    secrets: tuple[str, ...] = ()
    """The names of those that its program is given."""


class CallStarted(RunEvent, frozen=True):
    """A run called its agent program, with this much to spend."""

    topic = "run.call_started"
    purpose: Purpose
    budget_usd: float


class CallEnded(RunEvent, frozen=True):
    """A call of the agent program ended, with its cost if that is known."""

    topic = "run.call_ended"
    purpose: Purpose
    status: RunStatus
    cost_usd: float | None
    turns: int | None
    program: str | None = None
    """The agent program, if the runner's format names one."""
    usage: CallUsage | None = None


class HandOffSelected(RunEvent, frozen=True):
    """A run chose a peer for its task."""

    topic = "run.handoff_selected"
    mode: Mode
    peer: str
    peer_id: str
    fitness: Fitness


class HandOffStarted(RunEvent, frozen=True):
    """A run passed its task to a peer, as a run of the peer's own."""

    topic = "run.handoff_started"
    mode: Mode
    peer: str
    child_run_id: str
    depth: int
    cap_usd: float


class HandOffFinished(RunEvent, frozen=True):
    """The peer's run ended, and its cost was charged to this one."""

    topic = "run.handoff_finished"
    mode: Mode
    peer: str
    child_run_id: str
    status: RunStatus
    cost_usd: float | None
    """Of the peer's whole tree, if all of that is known."""
    charged_usd: float
    """What it takes from the parent's budget: an unknown cost counts as the cap."""


class HandOffSkipped(RunEvent, frozen=True):
    """A run did not pass its task on, for this reason."""

    topic = "run.handoff_skipped"
    mode: Mode
    reason: SkipReason
    depth: int
    referrals: tuple[Referral, ...]


class RunFinished(RunEvent, frozen=True):
    """A run ended, with its status and its output."""

    topic = "run.finished"
    status: RunStatus
    output: str
    remark: str
    """Why it did not succeed, or what its agent asked."""
    referrals: tuple[Referral, ...]
