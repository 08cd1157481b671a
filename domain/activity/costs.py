"""Which piece of work each of a session's spends belongs to. Each belongs to one at most, so none counts twice."""

from bisect import bisect_right
from collections.abc import Sequence

from remit.domain.activity.pieces import PieceStart
from remit.domain.usage.events import Spend


def charged_to(spend: Spend, starts: Sequence[PieceStart]) -> str | None:
    """Name the last of an agent's pieces that had begun by a spend's last response.

    A transcript has a clock of its own. If by that nothing had begun, the time at which it was read decides.
    """
    for moment in (spend.at, spend.read_at):
        if begun := bisect_right(starts, moment, key=lambda start: start.at):
            return starts[begun - 1].piece_id
    return None
