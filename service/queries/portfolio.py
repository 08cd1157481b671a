"""Every brain's memory side by side, and what has crossed between them."""

from remit.domain.callers import Caller
from remit.projections.brains import Brains
from remit.projections.portfolio import RECENT, Portfolio, summarise
from remit.service.app import App
from remit.service.memory.reader import ClaimReader
from remit.service.ports.log import At, View
from remit.service.queries.claims import open_reader

__all__ = ["Portfolio", "portfolio", "portfolio_of"]


def portfolio(app: App, caller: Caller, at: At = None) -> Portfolio:
    with open_reader(app, caller, at) as reader:
        return portfolio_of(reader.view, reader)


def portfolio_of(view: View, reader: ClaimReader, recent: int = RECENT) -> Portfolio:
    return summarise(view.of(Brains).listed(), reader, recent)
