"""What happens to a plan."""

from remit.domain.events import Event
from remit.domain.stamps import Stamp
from remit.domain.values import Value


class PlanTask(Value, frozen=True):
    """A mission's place in a plan. Its brief and its predecessors are the mission's own."""

    key: str
    mission_id: str
    runner: str | None = None
    """The runner that it asks for, in place of the plan's."""
    expected_change: tuple[str, ...] = ()
    """What its packet expected when it was proposed."""


class PinnedRunner(Value, frozen=True):
    """A runner, with its file as it was trusted."""

    runner_id: str
    runner: str
    revision: int


class TaskTerms(Value, frozen=True):
    mission_id: str
    revision: int
    """How often its words, paths, fences or predecessors had been set. Unlike a digest, it betrays no erased text."""
    runner: PinnedRunner | None = None


class Terms(Value, frozen=True):
    """All that a plan would run, as it is shown to the owner."""

    tasks: tuple[TaskTerms, ...]
    gates: tuple[str, ...]
    """The brain's, and those of its ratified blocks, since a task's diff decides among them."""
    setup: str | None
    target: str | None


class Mandate(Value, frozen=True):
    """What the owner allowed by starting a plan."""

    terms: Terms
    runner: PinnedRunner
    budget_usd: float | None
    """For all that the plan's tasks have ever cost. With none, the daily ceiling applies."""
    host: str


class PlanEvent(Event, frozen=True):
    plan_id: str
    brain_id: str

    @property
    def stream(self) -> str:
        return self.plan_id


class PlanProposed(PlanEvent, frozen=True):
    """Someone proposed a plan. That starts nothing."""

    topic = "plan.proposed"
    title: str
    by: str | None


class TaskAdded(PlanEvent, frozen=True):
    """A mission became a task of a plan. No earlier start covers it."""

    topic = "plan.task_added"
    added: PlanTask


class TaskRetried(PlanEvent, frozen=True):
    """A failed task's retry took its place in the plan."""

    topic = "plan.task_retried"
    retry_of: str
    mission_id: str
    revision: int | None
    """Set if the start covers the retry too, as it does the owner's own."""


class PlanStarted(PlanEvent, frozen=True):
    """The owner let runners do a plan's tasks. This replaces any earlier start."""

    topic = "plan.started"
    mandate: Mandate
    stamp: Stamp | None = None


class PlanStopped(PlanEvent, frozen=True):
    """A plan was stopped: nothing more of it runs until it is started again."""

    topic = "plan.stopped"
    by: str | None
    stamp: Stamp | None = None
