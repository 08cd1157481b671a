"""The words in which the command line and the Hall both describe a plan."""

from collections import Counter
from collections.abc import Iterable

from remit.adapters import phrases
from remit.domain.limits import clip
from remit.domain.refusals import Code
from remit.domain.wording import dollars
from remit.service.queries.plans import PlanSummary, TaskView, Turn

MAX_QUOTED_BYTES = 300


def tally(tasks: Iterable[TaskView]) -> str:
    return ", ".join(f"{count} {state}" for state, count in Counter(each.state for each in tasks).items())


def budget(plan: PlanSummary) -> str:
    return "the daily ceiling" if plan.budget_usd is None else dollars(plan.budget_usd)


def turn(taken: Turn) -> str:
    return f"{taken.key} takes its turn on top of {taken.behind}: both change {', '.join(taken.paths)}."


def hindrance(task: TaskView) -> str:
    """Say why a task is not going on, if it is not."""
    if task.question:
        return (
            f"It asks: {clip(task.question, MAX_QUOTED_BYTES)} `remit mission answer {task.mission_id} TEXT` answers."
        )
    if task.waits:
        return task.waits.message if task.waits.code == Code.PREDECESSOR_PENDING else phrases.wait(task.waits)
    said = f" It last said: {clip(task.last_words, MAX_QUOTED_BYTES)}" if task.last_words else ""
    return f"It failed: {task.reason}.{said}" if task.reason else ""
