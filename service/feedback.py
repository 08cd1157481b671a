"""Reading a mission's feedback, and delivering it. A hook imports this only once it has something to tell."""

from collections.abc import Callable, Iterable

from remit.domain.feedback import decide
from remit.domain.feedback.events import FeedbackLeft, feedback_stream
from remit.domain.feedback.state import TrackedFeedback, history_of, is_outdated
from remit.domain.missions.state import Mission
from remit.projections.board import Board
from remit.projections.feedback import UnheardFeedback
from remit.service.brains.binding import sight_from
from remit.service.ports.log import Transaction, View


def feedback_of(view: View, mission: Mission, tip: str | None = None) -> list[TrackedFeedback]:
    """All of a mission's feedback, oldest first. `tip` is the newest commit of its branch, if that is known."""
    return history_of(view.events(feedback_stream(mission.mission_id)), mission, tip)


def undelivered(view: View, missions: Iterable[Mission]) -> list[str]:
    """Name those of these missions whose note or answer from the owner has yet to reach an agent."""
    by_id = {each.mission_id: each for each in missions}
    unheard = (
        left for left in view.of(UnheardFeedback).rows.range() if left.kind.is_the_owners and left.mission_id in by_id
    )
    return sorted({left.mission_id for left in unheard if not is_outdated(left, by_id[left.mission_id])})


def tell(
    view: View, brain_id: str, unheard: Iterable[FeedbackLeft], agent: str | None, tip: str | None, max_tokens: int
) -> decide.Telling:
    """Work out what an agent of a brain would hear. Nothing is used up until the events are appended."""
    sight, board = sight_from(view, brain_id), view.of(Board)
    missions = ((left, board[left.mission_id]) for left in unheard)
    shown = [(left, each) for left, each in missions if sight.sees(each.brain_id) and sight.shows(each.mission_id)]
    return decide.tell(shown, agent, tip, max_tokens, view.now)


def deliver(log: Transaction, telling: decide.Telling, in_time: Callable[[], bool] = lambda: True) -> list[str]:
    """Record a telling and give its messages, unless the agent no longer waits for them."""
    if not in_time():
        return []
    log.append(*telling.events)
    return telling.messages
