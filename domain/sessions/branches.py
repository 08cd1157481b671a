"""When a hooked agent's work gets a mission, and what that is called."""

import re
from typing import TYPE_CHECKING

from remit.domain.instants import Instant
from remit.domain.limits import clip
from remit.domain.missions.branches import BranchWork
from remit.domain.missions.letters import Draft, Phase
from remit.domain.missions.state import Mission
from remit.domain.missions.titles import TitleSource, follows_commits
from remit.domain.secrets import mask
from remit.domain.sessions.steps import EditSeen, PromptSeen, TitleNoted, TitleUsed
from remit.domain.values import Value

if TYPE_CHECKING:
    from remit.domain.sessions.state import Spawn

MAX_PROMPT_TITLE_BYTES = 100
_IS_NO_TASK = re.compile(r"<[\w-]+[ >]|/[\w:-]+$")
"""A program's own message, such as a task's notification, or a command with no words after it."""


class TargetWork(Value, frozen=True):
    """The commits that an agent has made straight on the target."""

    brain_id: str
    agent: str
    last: Mission | None
    """The agent's latest mission on the target."""
    continued: Mission | None
    """That one, if it takes this work. Otherwise the work gets a new mission."""
    work: BranchWork
    head: str | None
    """Where the target stood before the work."""


class SubagentTask(Value, frozen=True):
    """The task of a sub-agent that has a worktree of its own."""

    title: str
    delegation_id: str | None


def own_task(spawn: "Spawn", brain_id: str, worktree: str) -> SubagentTask | None:
    """Give a sub-agent's task if it edits in a worktree of its own, which then holds just that task."""
    is_own = spawn.asked.brain_id == brain_id and spawn.asked.worktree != worktree
    return SubagentTask(spawn.asked.title, spawn.delegation_id) if is_own else None


def note_title(
    typed: PromptSeen, unused: TitleNoted | None, worked_at: Instant | None, cuts_in: bool
) -> list[TitleNoted]:
    """Keep the opening words of the prompt that begins an agent's work, as the title of its next mission.

    An `unused` title stays once the agent has edited or committed, or if this prompt `cuts_in` on a turn. Otherwise
    its turn was only talk, such as a question and its answer.
    """
    stays = unused and (cuts_in or (worked_at is not None and worked_at >= unused.at))
    if stays or not (prompt := typed.text) or _IS_NO_TASK.match(prompt):
        return []
    first_line = prompt.partition("\n")[0].lstrip("# ")
    if follows_commits(first_line, TitleSource.PROMPT):
        return []
    return [TitleNoted(typed.brain_id, typed.agent, clip(first_line, MAX_PROMPT_TITLE_BYTES), at=typed.at)]


def spent_title(unused: TitleNoted | None, edited_at: Instant, at: Instant) -> list[TitleUsed]:
    """Use up the title of a prompt whose edits went into a mission that has one already."""
    return [TitleUsed(unused.brain_id, unused.agent, at=at)] if unused and unused.at <= edited_at else []


def opening(
    agent: str,
    branch: str | None,
    task: SubagentTask | None,
    unused: TitleNoted | None,
    edit: EditSeen | None,
    at: Instant,
) -> tuple[Draft, TitleSource, list[TitleUsed]]:
    """Draft a hooked agent's mission. Its title is a sub-agent's own task, else the prompt, else a placeholder."""
    if task:
        draft = Draft(Phase.EXECUTING, agent, title=task.title, branch=branch, delegation_id=task.delegation_id)
        return draft, TitleSource.PROMPT, []
    if unused:
        used = TitleUsed(unused.brain_id, unused.agent, at=at)
        return Draft(Phase.EXECUTING, agent, title=unused.title, branch=branch), TitleSource.PROMPT, [used]
    placeholder = f"Changes to {edit.path}" if edit else f"Work by {agent}"
    return Draft(Phase.EXECUTING, agent, title=mask(placeholder), branch=branch), TitleSource.PLACEHOLDER, []
