"""What follows for the missions that build on another, when that one's candidate comes, goes or is replaced."""

from remit.domain.attempts import decide as attempts
from remit.domain.attempts.events import Recall
from remit.domain.missions import decide
from remit.domain.missions.events import LetterPosted
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.domain.plans import turns
from remit.domain.plans.dependencies import Withdrawal, withdrawn_with
from remit.projections.attempts import Attempts
from remit.projections.board import Board
from remit.projections.receipts import Receipts
from remit.service.missions.dependency_graph import dependencies
from remit.service.ports.log import Transaction, View


def follow_letter(log: Transaction, posted: LetterPosted) -> None:
    """Withdraw each candidate that this letter puts out of date. A sweep brings a runner's up to date again."""
    board, graph, name = log.of(Board), dependencies(log), posted.mission_id
    if posted.letter.candidate:
        if _was_made_by_a_runner(log, board[name]):
            others = [each for each in board.linked_in(posted.brain_id) if each.plan_id == board[name].plan_id]
            log.append(*turns.unexpected_turn(board[name], others if board[name].plan_id else (), graph, log.now))
        for each in board.linked_in(posted.brain_id):
            concerns_it = each.mission_id != name or _was_made_by_a_runner(log, each)
            if concerns_it and (outdated := graph.outdated(each)):
                _withdraw(log, outdated)
    elif posted.stamp and posted.letter.phase is not Phase.LANDED:
        cause = f"which the owner {'rejected' if posted.letter.phase is Phase.FAILED else 'sent back'}"
        for due in withdrawn_with(board.linked_in(posted.brain_id), name, cause, recalls=True):
            _withdraw(log, due)


def _withdraw(log: Transaction, due: Withdrawal) -> None:
    """Carry out a withdrawal, and then those that follow from it."""
    board, name = log.of(Board), due.mission_id
    if due.recalls:
        log.append(*attempts.recall(log.of(Attempts).running_for(name), Recall.PREDECESSOR, log.now))
    is_landing = log.of(Receipts).landing(name).unfinished is not None
    if withdrawn := decide.withdraw_candidate(board[name], due.note, log.now, is_landing=is_landing):
        log.append(*withdrawn)
        linked = board.linked_in(board[name].brain_id)
        for later in withdrawn_with(linked, name, "whose candidate was withdrawn", recalls=due.recalls):
            _withdraw(log, later)


def _was_made_by_a_runner(view: View, mission: Mission) -> bool:
    return any(each.order.role.is_a_runners for each in view.of(Attempts).running_for(mission.mission_id))
