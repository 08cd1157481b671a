"""Every brain's memory side by side, and what has crossed between them."""

from remit.domain.callers import Caller
from remit.domain.memory.portfolio import Portfolio
from remit.projections.brains import Brains
from remit.projections.portfolio import RECENT, summarise
from remit.service.app import App
from remit.service.brains.binding import sight
from remit.service.memory.reader import ClaimReader
from remit.service.ports.log import At, View
from remit.service.queries.claims import worktree_of


def portfolio(app: App, caller: Caller, at: At = None) -> Portfolio:
    root = worktree_of(app, caller, required=False)
    with app.log.read(at) as view:
        return portfolio_of(view, ClaimReader(app, view, sight(app, view, caller), root))


def portfolio_of(view: View, reader: ClaimReader, recent: int = RECENT) -> Portfolio:
    return summarise(view.of(Brains).all(), reader, recent)
