"""What follows for the missions that build on another, when that one's candidate comes, goes or is replaced."""

from remit.domain.attempts import decide as attempts
from remit.domain.attempts.events import Recall
from remit.domain.attempts.state import open_question
from remit.domain.missions import decide
from remit.domain.missions.events import LetterPosted
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.domain.plans import turns
from remit.domain.plans.dependencies import Dependencies, built_on
from remit.projections.attempts import Attempts
from remit.projections.board import Board
from remit.projections.receipts import Receipts
from remit.service.ports.log import Transaction, View


def dependencies(view: View) -> Dependencies:
    def is_asking(mission: Mission) -> bool:
        return open_question(view.of(Attempts).open_for(mission.mission_id), mission) is not None

    return Dependencies(view.of(Board).in_place_of, is_asking)


def follow_letter(log: Transaction, posted: LetterPosted) -> None:
    """Withdraw each candidate that this letter puts out of date. A sweep brings a runner's up to date again."""
    board, graph, name = log.of(Board), dependencies(log), posted.mission_id
    if posted.letter.candidate:
        if _was_made_by_a_runner(log, board[name]):
            others = [each for each in board.linked_in(posted.brain_id) if each.plan_id == board[name].plan_id]
            log.append(*turns.unexpected_turn(board[name], others if board[name].plan_id else (), graph, log.now))
        for each in board.linked_in(posted.brain_id):
            concerns_it = each.mission_id != name or _was_made_by_a_runner(log, each)
            if each.candidate and each.stack and concerns_it and (newer := graph.lacking(each)):
                _withdraw(log, each.mission_id, f"It is to be built on the newest work of {newer[0].mission_id}.")
    elif posted.stamp and posted.letter.phase is not Phase.LANDED:
        _withdraw_dependants(log, name, "which the owner turned down", recalls=True)


def _withdraw_dependants(log: Transaction, name: str, cause: str, *, recalls: bool) -> None:
    """Withdraw the candidates that carry a mission's. With `recalls`, stop the runners that work on top of it too."""
    board = log.of(Board)
    for each in built_on(board.linked_in(board[name].brain_id), name):
        if recalls:
            log.append(*attempts.recall(log.of(Attempts).running_for(each.mission_id), Recall.PREDECESSOR, log.now))
        if recalls or each.stack:
            _withdraw(log, each.mission_id, f"It is built on the work of {name}, {cause}.", recalls=recalls)


def _withdraw(log: Transaction, name: str, note: str, *, recalls: bool = False) -> None:
    is_landing = log.of(Receipts).landing(name).unfinished is not None
    if withdrawn := decide.withdraw_candidate(log.of(Board)[name], note, log.now, is_landing=is_landing):
        log.append(*withdrawn)
        _withdraw_dependants(log, name, "whose candidate was withdrawn", recalls=recalls)


def _was_made_by_a_runner(view: View, mission: Mission) -> bool:
    return any(each.order.role.is_a_runners for each in view.of(Attempts).running_for(mission.mission_id))
