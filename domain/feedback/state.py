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


class TrackedFeedback(FeedbackLeft, frozen=True, kw_only=True):
    """A piece of feedback, with what has become of it."""

    delivery: Delivery = Delivery.PENDING
    delivered_to: str | None = None
    delivered_at: Instant | None = None


def evolve(history: list[TrackedFeedback], event: Event) -> list[TrackedFeedback]:
    """At most one piece of each kind is pending, so a newer one outdates the last."""
    assert isinstance(event, FeedbackEvent)

    def settled(each: TrackedFeedback) -> TrackedFeedback:
        if each.kind is not event.kind or each.delivery is not Delivery.PENDING:
            return each
        if isinstance(event, FeedbackDelivered):
            return replace(each, delivery=Delivery.DELIVERED, delivered_to=event.agent, delivered_at=event.at)
        return replace(each, delivery=Delivery.OUTDATED)

    return [*map(settled, history), *([TrackedFeedback(**asdict(event))] if isinstance(event, FeedbackLeft) else [])]


def history_of(events: Iterable[Event], mission: Mission, tip: str | None) -> list[TrackedFeedback]:
    """Fold a mission's feedback. What nobody will hear is outdated, though no agent has come by to record that."""

    def is_past(each: TrackedFeedback) -> bool:
        return each.delivery is Delivery.PENDING and (is_outdated(each, mission) or not each.holds_at(tip))

    history: list[TrackedFeedback] = reduce(evolve, events, [])
    return [replace(each, delivery=Delivery.OUTDATED) if is_past(each) else each for each in history]


def is_outdated(left: FeedbackLeft, mission: Mission) -> bool:
    """Whether the mission has ended, or has a candidate other than the commit that the feedback is about."""
    if mission.phase.final:
        return True
    return left.kind is FeedbackKind.SENT_BACK and bool(mission.candidate and mission.candidate.commit != left.commit)


def unresolved(history: Iterable[TrackedFeedback], mission: Mission, tip: str | None) -> TrackedFeedback | None:
    """Find the last feedback, heard or not, because of which there is no use in gating the branch's `tip` again."""
    about_tip = [each for each in history if each.commit and each.commit == tip]
    if mission.phase is Phase.MERGE_WAIT:  # It is green by itself, so only its merge can be wrong.
        about_tip = [each for each in about_tip if each.target]
    return about_tip[-1] if about_tip else None


def current(history: Sequence[TrackedFeedback], mission: Mission) -> list[TrackedFeedback]:
    """Choose what still bears on a mission: the last send-back, and the newest piece unless work has answered it."""
    returns = [each for each in history if each.kind is FeedbackKind.SENT_BACK]
    is_open = not mission.phase.final and mission.candidate is None
    newest = (each for each in history[-1:] if is_open or each.delivery is Delivery.PENDING or _is_about(each, mission))
    return [*returns[-1:], *(each for each in newest if each.kind is not FeedbackKind.SENT_BACK)]


def asks_for_merge(history: Sequence[TrackedFeedback]) -> bool:
    """Whether the last commit that got feedback conflicts with the target, or is red once merged with it."""
    about_commits = [each for each in history if each.commit]
    return any(each.target for each in about_commits if each.commit == about_commits[-1].commit)


def _is_about(feedback: TrackedFeedback, mission: Mission) -> bool:
    return bool(feedback.target and mission.offers(feedback.commit))
