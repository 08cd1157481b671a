"""What hooks have seen of agents' steps, and what each agent has yet to hear."""

from remit.domain.instants import DAY, Instant, elapsed
from remit.domain.sessions.steps import EditSeen, NoticeLeft, NoticesGiven, StepEvent, TargetSeen
from remit.projections.projection import Projection
from remit.projections.rows import LAST, Table, key

TARGET_KEPT_S = DAY


class Steps(Projection):
    folds = (EditSeen, TargetSeen, NoticeLeft, NoticesGiven)
    edits = Table(EditSeen, order=lambda edit: key(edit.worktree, edit.at))
    last_edits = Table(EditSeen)
    targets = Table(TargetSeen)
    notices = Table(list[NoticeLeft])

    def apply(self, event: StepEvent, position: int) -> None:
        match event:
            case EditSeen():
                self.edits.put(key(event.worktree, event.path, event.agent), event)
                self.last_edits.put(key(event.brain_id, event.agent), event)
            case TargetSeen():
                self.targets.put(event.brain_id, event)
            case NoticeLeft(brain_id=brain_id, agent=agent):
                self.notices.put(key(brain_id, agent), [*self.waiting(brain_id, agent), event])
            case NoticesGiven(brain_id=brain_id, agent=agent):
                if rest := self.waiting(brain_id, agent)[event.count :]:
                    self.notices.put(key(brain_id, agent), rest)
                else:
                    self.notices.delete(key(brain_id, agent))

    def has_edited(self, agent: str, worktree: str, path: str, since: Instant) -> bool:
        edit = self.edits.get(key(worktree, path, agent))
        return edit is not None and edit.at >= since

    def last_edit(self, brain_id: str, agent: str) -> EditSeen | None:
        return self.last_edits.get(key(brain_id, agent))

    def edits_in(self, worktree: str, since: Instant) -> list[EditSeen]:
        return self.edits.range(key(worktree, since), key(worktree) + LAST)

    def target(self, brain_id: str, now: Instant) -> str | None:
        seen = self.targets.get(brain_id)
        return seen.branch if seen and elapsed(seen.at, now) < TARGET_KEPT_S else None

    def waiting(self, brain_id: str, agent: str) -> list[NoticeLeft]:
        """Oldest first."""
        return self.notices.get(key(brain_id, agent)) or []
