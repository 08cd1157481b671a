"""A plan's state, folded from its events."""

from collections.abc import Iterable
from enum import StrEnum
from typing import TypeVar

from msgspec.structs import replace

from remit.domain.instants import Instant
from remit.domain.missions.letters import Phase
from remit.domain.plans.events import (
    Mandate,
    PlanEvent,
    PlanProposed,
    PlanStarted,
    PlanStopped,
    PlanTask,
    TaskAdded,
    TaskRetried,
    TaskTerms,
)
from remit.domain.values import Value

MAX_TASKS = 100
T = TypeVar("T", PlanTask, TaskTerms)


class PlanState(StrEnum):
    PROPOSED = "proposed"
    STARTED = "started"
    STOPPED = "stopped"
    FINISHED = "finished"
    """Every task has ended."""


class Plan(Value, frozen=True):
    plan_id: str
    brain_id: str
    title: str
    proposed_by: str | None
    proposed_at: Instant
    tasks: tuple[PlanTask, ...] = ()
    retried: tuple[str, ...] = ()
    """The failed missions whose retries took their places. What they cost still counts."""
    mandate: Mandate | None = None
    """That of its last start, unless it was stopped since."""
    started_at: Instant | None = None
    stopped_by: str | None = None
    """The agent that stopped it, if one did."""

    def state(self, phases: Iterable[Phase]) -> PlanState:
        """Say how the plan stands, given the phase of each of its tasks' missions."""
        if all(phase.final for phase in phases):
            return PlanState.FINISHED
        return PlanState.STARTED if self.mandate else PlanState.STOPPED if self.started_at else PlanState.PROPOSED

    def task(self, mission_id: str) -> PlanTask | None:
        return next((each for each in self.tasks if each.mission_id == mission_id), None)

    def terms_of(self, mission_id: str) -> TaskTerms | None:
        """The terms on which a task was started, if the plan runs and its start covers the task."""
        covered = self.mandate.terms.tasks if self.mandate else ()
        return next((each for each in covered if each.mission_id == mission_id), None)

    @property
    def mission_ids(self) -> list[str]:
        return [each.mission_id for each in self.tasks]


def evolve(plan: Plan | None, event: PlanEvent) -> Plan:
    if isinstance(event, PlanProposed):
        return Plan(event.plan_id, event.brain_id, event.title, event.by, event.at)
    assert plan is not None
    match event:
        case TaskAdded():
            return replace(plan, tasks=(*plan.tasks, event.added))
        case TaskRetried():
            return _retried(plan, event)
        case PlanStarted():
            return replace(plan, mandate=event.mandate, started_at=event.at, stopped_by=None)
    assert isinstance(event, PlanStopped)
    return replace(plan, mandate=None, stopped_by=event.by)


def _retried(plan: Plan, event: TaskRetried) -> Plan:
    def swapped(records: tuple[T, ...], **changes: object) -> tuple[T, ...]:
        return tuple(
            replace(each, mission_id=event.mission_id, **changes) if each.mission_id == event.retry_of else each
            for each in records
        )

    if (mandate := plan.mandate) and event.revision is not None:
        terms = replace(mandate.terms, tasks=swapped(mandate.terms.tasks, revision=event.revision))
        mandate = replace(mandate, terms=terms)
    return replace(plan, tasks=swapped(plan.tasks), retried=(*plan.retried, event.retry_of), mandate=mandate)
