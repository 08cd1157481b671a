"""The attempts that have not ended, and a failed agent's last words."""

from collections.abc import Collection

from remit.domain.attempts.stages import Stage, stage_of
from remit.domain.attempts.state import Attempt
from remit.domain.missions.state import Mission
from remit.domain.runs.events import RunFinished
from remit.domain.runs.state import last_words_in
from remit.domain.values import Value
from remit.projections.attempts import Attempts
from remit.projections.board import Board
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.ports.log import View
from remit.service.presences import is_dead


class OpenAttempt(Value, frozen=True):
    attempt: Attempt
    title: str
    stage: Stage


def open_attempts(app: App, view: View, brain_ids: Collection[str], mission_id: str | None = None) -> list[OpenAttempt]:
    """Oldest first, in these brains or of one mission."""
    board, runs = view.of(Board), view.of(Runs)

    def stage(attempt: Attempt) -> Stage:
        if is_dead(app, view, attempt.process):
            return Stage.DEAD
        return stage_of(attempt, runs.under(attempt.mission_id, limit=1))

    return [
        OpenAttempt(each, board[each.mission_id].title, stage(each))
        for each in view.of(Attempts).open()
        if each.brain_id in brain_ids and mission_id in (None, each.mission_id)
    ]


def last_words(view: View, mission: Mission) -> str | None:
    """What the agent of a failed mission's last run said at its end."""
    events = (event for run in view.of(Runs).under(mission.mission_id, limit=1) for event in view.events(run.run_id))
    return next((last_words_in(event) for event in events if isinstance(event, RunFinished)), None)
