"""What hooks have seen of agents' steps, and what each agent has yet to hear."""

from remit.domain.instants import Instant
from remit.domain.presences.events import Presence
from remit.domain.sessions.steps import (
    EditSeen,
    NoticeLeft,
    NoticesGiven,
    ShellSeenOutside,
    StepEvent,
    TargetSeen,
    evolve,
)
from remit.projections.projection import Projection
from remit.projections.rows import LAST, Table, key


class Steps(Projection):
    folds = (EditSeen, ShellSeenOutside, TargetSeen, NoticeLeft, NoticesGiven)
    edits = Table(EditSeen, order=lambda edit: key(edit.worktree, edit.at))
    last_edits = Table(EditSeen)
    shells_outside = Table(ShellSeenOutside)
    targets = Table(TargetSeen)
    notices = Table(list[NoticeLeft])

    def apply(self, event: StepEvent, position: int) -> None:
        match event:
            case EditSeen():
                self.edits.put(key(event.worktree, event.path, event.agent), event)
                self.last_edits.put(key(event.brain_id, event.agent), event)
            case ShellSeenOutside():
                self.shells_outside.put(key(event.worktree, event.agent), event)
            case TargetSeen():
                self.targets.put(event.brain_id, event)
            case NoticeLeft(brain_id=brain_id, agent=agent) | NoticesGiven(brain_id=brain_id, agent=agent):
                waiting = evolve(self.waiting(brain_id, agent), event)
                self.notices.put_or_delete(key(brain_id, agent), waiting or None)

    def last_edit_of(self, editor: Presence, path: str) -> EditSeen | None:
        return self.edits.get(key(editor.worktree, path, editor.agent_id))

    def last_edit(self, brain_id: str, agent: str) -> EditSeen | None:
        return self.last_edits.get(key(brain_id, agent))

    def edits_in(self, worktree: str, since: Instant) -> list[EditSeen]:
        return self.edits.range(key(worktree, since), key(worktree) + LAST)

    def shell_in(self, worktree: str, agent: str) -> ShellSeenOutside | None:
        return self.shells_outside.get(key(worktree, agent))

    def waiting(self, brain_id: str, agent: str) -> list[NoticeLeft]:
        """The notices that an agent has yet to hear, oldest first."""
        return self.notices.get(key(brain_id, agent)) or []
