"""The feedback that no agent has heard yet, by branch. Every hooked step asks it, so it imports only the events."""

from collections.abc import Sequence

from remit.domain.feedback.events import FeedbackDelivered, FeedbackEvent, FeedbackKind, FeedbackLeft, FeedbackOutdated
from remit.projections.projection import Projection
from remit.projections.rows import Table, key


class UnheardFeedback(Projection):
    folds = (FeedbackLeft, FeedbackDelivered, FeedbackOutdated)
    rows = Table(
        FeedbackLeft, order=lambda left: key(left.brain_id, "" if left.on_target else left.branch or "", left.at)
    )

    def apply(self, event: FeedbackEvent, position: int) -> None:
        self.rows.put_or_delete(key(event.mission_id, event.kind), event if isinstance(event, FeedbackLeft) else None)

    def on_branch(self, brain_id: str, names: Sequence[str], target: str | None) -> list[FeedbackLeft]:
        """List what was left under any of a branch's `names`. A mission with no branch is work on the target."""
        keys = [*names, ""] if target in names else names
        return [left for name in keys for left in self.rows.under(key(brain_id, name))]

    def any_for(self, brain_id: str, names: Sequence[str]) -> bool:
        """Whether a branch has any, or would have if it were the target, which may take git to find out."""
        return bool(names and self.on_branch(brain_id, names, target=names[-1]))

    def of_mission(self, mission_id: str) -> list[FeedbackLeft]:
        found = (self.rows.get(key(mission_id, kind)) for kind in FeedbackKind)
        return sorted(filter(None, found), key=lambda left: left.at)
