"""The questions that wait for the owner."""

from collections.abc import Collection

from remit.domain.attempts.state import is_wanted
from remit.domain.instants import Instant
from remit.domain.values import Value
from remit.projections.attempts import Attempts
from remit.projections.board import Board
from remit.service.ports.log import View


class Question(Value, frozen=True):
    mission_id: str
    brain_id: str
    attempt_id: str
    title: str
    runner: str
    text: str
    at: Instant


def questions(view: View, brain_ids: Collection[str]) -> list[Question]:
    """Oldest first."""
    asking = ((each, view.of(Board)[each.mission_id]) for each in view.of(Attempts).open() if each.question)
    return [
        Question(m.mission_id, m.brain_id, each.attempt_id, m.title, each.order.runner, each.question, each.queued_at)
        for each, m in asking
        if each.question and m.brain_id in brain_ids and is_wanted(each, m)
    ]
