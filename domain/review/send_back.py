"""The feedback that a candidate leaves when the owner sends it back."""

from collections.abc import Sequence

from msgspec.structs import replace

from remit.domain.feedback import decide
from remit.domain.feedback.events import FeedbackEvent, FeedbackKind, FeedbackLeft, LineComment
from remit.domain.feedback.state import Delivery, TrackedFeedback
from remit.domain.instants import Instant
from remit.domain.landing.blockers import dropped
from remit.domain.landing.review import Merge
from remit.domain.landing.stacks import Predecessor
from remit.domain.missions.state import Mission
from remit.domain.values import Value


class LandingFacts(Value, frozen=True):
    """How the candidate would land today, as far as git could tell."""

    target: str | None = None
    merge: Merge | None = None
    carried: tuple[Predecessor, ...] = ()


def feedback_for(
    mission: Mission,
    note: str,
    comments: Sequence[LineComment],
    facts: LandingFacts,
    earlier: Sequence[TrackedFeedback],
    at: Instant,
) -> list[FeedbackEvent]:
    """Pass on why the waiting candidate goes back. What keeps it from landing needs no typing."""
    assert mission.candidate is not None
    commit, merge, target = mission.candidate.commit, facts.merge, facts.target
    left = FeedbackLeft(mission.mission_id, mission.brain_id, mission.branch, FeedbackKind.SENT_BACK, commit, at=at)
    left = replace(left, on_target=mission.copies_edits)
    of_merge = [each for each in earlier if each.commit == commit and each.target and not each.kind.is_the_owners]
    if merge and merge.conflicts and target:
        conflict = decide.conflict(mission, commit, merge.upstream or target, merge.conflicts, at)
        left = replace(conflict, kind=left.kind, reverted=merge.reverted)
    elif red := next((each for each in reversed(of_merge) if each.command), None):
        left = replace(left, target=red.target, command=red.command, output_tail=red.output_tail)
    said_again = [decide.outdated(each, at) for each in of_merge if left.target and each.delivery is Delivery.PENDING]
    carries = tuple(each.commit for each in dropped(facts.carried))
    return [*said_again, replace(left, text=note.strip(), comments=tuple(comments), commits=carries)]
