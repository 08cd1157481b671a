"""Every plan."""

from remit.domain.plans import events
from remit.domain.plans.state import Plan, evolve
from remit.projections.projection import Projection
from remit.projections.rows import Table


class Plans(Projection):
    version = 2
    folds = (events.PlanProposed, events.TaskAdded, events.TaskRetried, events.PlanStarted, events.PlanStopped)
    plans = Table(Plan)

    def apply(self, event: events.PlanEvent, position: int) -> None:
        self.plans.put(event.plan_id, evolve(self.plans.get(event.plan_id), event))

    def __getitem__(self, plan_id: str) -> Plan:
        return self.plans[plan_id]

    def starting(self, prefix: str) -> list[Plan]:
        return self.plans.under(prefix, limit=100)

    def all(self) -> list[Plan]:
        """The newest first."""
        return sorted(self.plans.range(), key=lambda plan: plan.proposed_at, reverse=True)
