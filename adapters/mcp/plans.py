"""The tool for proposing a plan. None starts one."""

from pydantic import AliasChoices, Field

from remit.adapters.mcp.tool import Effect, Tool
from remit.adapters.task_form import TaskForm
from remit.domain.callers import Caller
from remit.service.app import App


class PlanAdd(Tool, effect=Effect.RECORDS):
    """Propose tasks for runners, each `after` the keys that it builds on. Only the owner starts them."""

    name = "plan_add"
    title: str | None = None
    tasks: tuple[TaskForm, ...] = Field(validation_alias=AliasChoices("tasks", "task"))
    plan_id: str | None = Field(None, description="To add to a plan")

    def run(self, app: App, caller: Caller) -> object:
        from remit.adapters.plan_file import proposal_of
        from remit.service.plans.proposals import propose

        return propose(app, caller, proposal_of(self.title, self.tasks), self.plan_id)
