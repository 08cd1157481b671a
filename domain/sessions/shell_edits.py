"""Which of the files that changed while a shell command ran are that command's work."""

from collections.abc import Sequence

from remit.domain.instants import DAY, Instant, plus
from remit.domain.presences.decide import SAME_BEAT_S
from remit.domain.presences.events import Presence
from remit.domain.sessions.agents import Agent
from remit.domain.sessions.hook_events import ShellDiff
from remit.domain.sessions.steps import EditSeen


def earliest_rival(diff: ShellDiff, age_s: float, now: Instant) -> Instant:
    """How early an edit can be on the record and still be in a diff of this age. A quick repeat is not recorded."""
    return plus(now, -min(DAY, age_s + max(0, diff.seconds) + SAME_BEAT_S))


def own_files(
    diff: ShellDiff, agent: Agent, worktree: str, since: Instant, edits: Sequence[EditSeen], live: Sequence[Presence]
) -> tuple[str, ...]:
    """Pick the files that the command names and, if no other command can have run there, those that no other edited.

    A program knows only of its own session's commands.
    """
    top = agent.parent or agent.name
    strangers = (each for each in live if each.worktree == worktree and top not in (each.agent_id, each.parent))
    is_alone = not diff.is_mixed and not any(each.busy or each.last_beat >= since for each in strangers)
    by_others = {f"{edit.worktree}/{edit.path}" for edit in edits if edit.agent != agent.name}
    return tuple(file for file in diff.files if file in diff.named or (is_alone and file not in by_others))
