"""The figures on which an owner acts: what waits for them, and how missions end."""

from collections.abc import Collection

from remit.domain.instants import elapsed
from remit.domain.values import Value
from remit.projections.board import Board, BoardGroup
from remit.projections.distillates import Distillates, MissionCount
from remit.service.ports.log import View
from remit.service.queries.questions import questions
from remit.service.queries.reports import undecided_issues


class Backlog(Value, frozen=True):
    """What only the owner can move on."""

    candidates: int
    longest_wait_s: float | None
    """Of those candidates."""
    questions: int
    failed_missions: int
    """Those that are not archived."""
    issues: int
    """Imported ones, which start only when the owner charters them."""


class Outcomes(Value, frozen=True):
    """Over the missions that have ended."""

    ended: int
    landed: int
    landed_share: float | None
    gated: int
    green_at_first_try: int
    first_try_share: float | None


def backlog(view: View, brain_ids: Collection[str]) -> Backlog:
    board = view.of(Board)
    oldest = board.in_group(brain_ids, BoardGroup.WAITING, 1, newest_first=False)
    return Backlog(
        candidates=board.count(brain_ids, BoardGroup.WAITING),
        longest_wait_s=elapsed(oldest[0].updated_at, view.now) if oldest else None,
        questions=len(questions(view, brain_ids)),
        failed_missions=board.count(brain_ids, BoardGroup.FAILED),
        issues=undecided_issues(view, brain_ids),
    )


def outcomes(view: View, brain_ids: Collection[str]) -> Outcomes:
    def total(tally: MissionCount) -> int:
        return sum(view.of(Distillates).count(brain_ids, tally, held_out) for held_out in (None, False, True))

    ended, landed = total(MissionCount.ENDED), total(MissionCount.LANDED)
    gated, green = total(MissionCount.GATED), total(MissionCount.FIRST_TRY)
    return Outcomes(ended, landed, landed / ended if ended else None, gated, green, green / gated if gated else None)
