"""A mission's feedback, and what became of each piece."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import reduce

from msgspec.structs import asdict, replace

from remit.domain.events import Event
from remit.domain.feedback.events import FeedbackDelivered, FeedbackEvent, FeedbackKind, FeedbackLeft
from remit.domain.instants import Instant
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission


class Delivery(StrEnum):
    PENDING = "pending"
    DELIVERED = "delivered"
    OUTDATED = "outdated"
    """The work moved on before any agent heard it."""


class Feedback(FeedbackLeft, frozen=True, kw_only=True):
    delivery: Delivery = Delivery.PENDING
    delivered_to: str | None = None
    delivered_at: Instant | None = None


def evolve(history: list[Feedback], event: Event) -> list[Feedback]:
    """At most one piece of each kind is pending, so a newer one outdates the last."""
    assert isinstance(event, FeedbackEvent)

    def settled(each: Feedback) -> Feedback:
        if each.kind is not event.kind or each.delivery is not Delivery.PENDING:
            return each
        if isinstance(event, FeedbackDelivered):
            return replace(each, delivery=Delivery.DELIVERED, delivered_to=event.agent, delivered_at=event.at)
        return replace(each, delivery=Delivery.OUTDATED)

    return [*map(settled, history), *([Feedback(**asdict(event))] if isinstance(event, FeedbackLeft) else [])]


def history_of(events: Iterable[Event], mission: Mission, tip: str | None) -> list[Feedback]:
    """Fold a mission's feedback. What nobody will hear is outdated, though no agent has come by to record that."""

    def is_past(each: Feedback) -> bool:
        return each.delivery is Delivery.PENDING and (is_outdated(each, mission) or not each.holds_at(tip))

    history: list[Feedback] = reduce(evolve, events, [])
    return [replace(each, delivery=Delivery.OUTDATED) if is_past(each) else each for each in history]


def is_outdated(left: FeedbackLeft, mission: Mission) -> bool:
    """Whether the mission has ended, or has a candidate other than the commit that the feedback is about."""
    if mission.phase.final:
        return True
    return left.kind is FeedbackKind.SENT_BACK and bool(mission.candidate and mission.candidate.commit != left.commit)


def unresolved(history: Iterable[Feedback], mission: Mission, tip: str | None) -> Feedback | None:
    """Find the last feedback, heard or not, because of which there is no use in gating the branch's `tip` again."""
    about_tip = [each for each in history if each.commit and each.commit == tip]
    if mission.phase is Phase.MERGE_WAIT:  # It is green by itself, so only its merge can be wrong.
        about_tip = [each for each in about_tip if each.target]
    return about_tip[-1] if about_tip else None


def asks_for_merge(history: Sequence[Feedback]) -> bool:
    """Whether the last commit that got feedback conflicts with the target, or is red once merged with it."""
    about_commits = [each for each in history if each.commit]
    return any(each.target for each in about_commits if each.commit == about_commits[-1].commit)
