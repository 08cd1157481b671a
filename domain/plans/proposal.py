"""A plan as it is proposed, and what makes one impossible to carry out."""

import re
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from msgspec.structs import replace

from remit.domain.delegation.packet import MAX_PATTERNS
from remit.domain.limits import MAX_TEXT_BYTES, clip, within
from remit.domain.missions.assignments import cycle
from remit.domain.missions.state import MAX_TITLE_BYTES
from remit.domain.plans.state import MAX_TASKS
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import admit, admit_required, mask
from remit.domain.values import Value

MAX_PLAN_BYTES = 1024 * 1024
_NAME = re.compile(r"\w[\w .:/+-]{0,59}")


class ProposedTask(Value, frozen=True):
    key: str
    title: str
    brief: str | None = None
    after: tuple[str, ...] = ()
    """Keys of the same plan."""
    paths: tuple[str, ...] = ()
    fences: tuple[str, ...] = ()
    runner: str | None = None


class PlanProposal(Value, frozen=True):
    title: str | None
    """Tasks that are added to a plan need none."""
    tasks: tuple[ProposedTask, ...]


def admitted(proposal: PlanProposal, *, is_new: bool) -> PlanProposal:
    """Check a proposal against the limits and mask it, before it enters the log."""
    if not proposal.tasks:
        raise Refusal(Code.INVALID_INPUT, "The plan has no task.", "Give each task as a `[[task]]`.")
    within("plan", len(proposal.tasks), MAX_TASKS, "tasks")
    within("plan", sum(len(f"{each.title}{each.brief or ''}".encode()) for each in proposal.tasks), MAX_PLAN_BYTES)
    title = clip(admit_required(proposal.title or "", "plan's title"), MAX_TITLE_BYTES) if is_new else None
    return PlanProposal(title, tuple(map(_admitted_task, proposal.tasks)))


def _admitted_task(task: ProposedTask) -> ProposedTask:
    for name in (task.key, *([task.runner] if task.runner else ())):
        if not _NAME.fullmatch(name) or mask(name) != name:
            message = f"{clip(mask(name), 80)!r} cannot name a task or a runner."
            raise Refusal(Code.INVALID_INPUT, message, "Use up to 60 letters, digits and dashes.")
    within("list of keys, paths and fences", len(task.after + task.paths + task.fences), MAX_PATTERNS, "entries")
    within(f"task {task.key!r}", len(f"{task.title}\n\n{task.brief or ''}".encode()), MAX_TEXT_BYTES)
    title, brief = admit_required(task.title, f"title of {task.key!r}"), admit(task.brief or "", "brief").strip()
    return replace(task, title=title, brief=brief or None, runner=task.runner or None)


def mission_ids_by_key(
    tasks: Sequence[ProposedTask], new_ids: Sequence[str], existing: Mapping[str, str]
) -> dict[str, str]:
    """Map each key, in lower case, to its mission. Refuse a key that is repeated or unknown, and a cycle, by name.

    `existing` maps the keys that the plan has already.
    """
    within("plan", len(tasks) + len(existing), MAX_TASKS, "tasks")
    ids = {key.lower(): mission_id for key, mission_id in existing.items()}
    for task, mission_id in zip(tasks, new_ids, strict=True):
        if ids.setdefault(task.key.lower(), mission_id) != mission_id:
            message = f"Two tasks have the key {task.key!r}."
            raise Refusal(Code.INVALID_INPUT, message, "Give each task a key of its own.", key=task.key)
    for task in tasks:
        if (unknown := next((key for key in task.after if key.lower() not in ids), None)) is not None:
            raise _unknown_key(task, clip(mask(unknown), 80), list(ids))
    spelt = {task.key.lower(): task.key for task in tasks}
    try:
        TopologicalSorter({task.key: [spelt.get(key.lower(), key) for key in task.after] for task in tasks}).prepare()
    except CycleError as error:
        raise cycle(error.args[1][::-1]) from None
    return ids


def _unknown_key(task: ProposedTask, unknown: str, keys: list[str]) -> Refusal:
    from difflib import get_close_matches

    close = get_close_matches(unknown.lower(), keys, n=1)
    next_move = f"Did you mean {close[0]!r}?" if close else "Name the `key` of another task of this plan."
    message = f"The task {task.key!r} comes after {unknown!r}, which is no task's key."
    return Refusal(Code.INVALID_INPUT, message, next_move, key=task.key, unknown=unknown)
