"""What each piece of work spent."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from remit.domain.activity.costs import charged_to
from remit.domain.activity.pieces import Piece
from remit.domain.callers import top_level_name
from remit.domain.usage.events import Spend
from remit.projections.spending import Spending
from remit.projections.work import Work
from remit.service.ports.log import View


def spends_by_piece(view: View, pieces: Sequence[Piece]) -> dict[str, list[Spend]]:
    """Give each piece its own spends, without those of its sub-agents or peers, which are pieces themselves."""
    spending, starts_of = view.of(Spending), cache(view.of(Work).starts_of)
    found: dict[str | None, list[Spend]] = defaultdict(list)
    for session_id in dict.fromkeys(filter(None, (piece.session_id for piece in pieces))):
        for spend in spending.numbered(session_id, 0):
            own = starts_of(spend.brain_id, spend.agent, session_id)
            starts = own or starts_of(spend.brain_id, top_level_name(spend.agent), session_id)
            found[charged_to(spend, starts)].append(spend)
    return {x.piece_id: spending.of_run(x.run_id) if x.run_id else found[x.piece_id] for x in pieces}
