"""Reading a plan's file."""

import tomllib
from collections.abc import Iterable
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from remit.adapters.task_form import TaskForm
from remit.domain.limits import clip, within
from remit.domain.plans.proposal import PlanProposal, ProposedTask
from remit.domain.plans.state import MAX_TASKS
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import mask
from remit.service.validation import problems_in

_NEXT_MOVE = "Give a `title`, and for each task a `[[task]]` with a `key` and a `title`. The manual has the rest."


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: str | None = None
    task: Annotated[list[TaskForm], BeforeValidator(lambda one: [one] if isinstance(one, dict) else one)] = Field([])


def parse_plan(text: str) -> PlanProposal:
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        message = f"The plan is not TOML: {clip(mask(str(error)), 200)}."
        raise Refusal(Code.INVALID_INPUT, message, _NEXT_MOVE) from None
    tasks = document.get("task")
    within("plan", len(tasks) if isinstance(tasks, list) else 0, MAX_TASKS, "tasks")
    try:
        form = _File.model_validate(document)
    except ValidationError as error:
        message = f"That is no plan. {problems_in(error, 'plan')}. Tasks are counted from 0."
        raise Refusal(Code.INVALID_INPUT, message, _NEXT_MOVE) from None
    return proposal_of(form.title, form.task)


def proposal_of(title: str | None, tasks: Iterable[TaskForm]) -> PlanProposal:
    return PlanProposal(title, tuple(ProposedTask(**task.model_dump()) for task in tasks))
