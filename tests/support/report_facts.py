"""A report with the facts that the composer needs, made with no git or database."""

from remit.domain.blocks.events import Shape
from remit.domain.blocks.state import Block, BlockState
from remit.domain.instants import plus
from remit.domain.reports.composer import Lead, ReportFacts
from remit.domain.reports.state import ReportState

NOW = "2026-03-20T12:00:00.000Z"
BLOCK = Block("sb_1", "brn_1", "shop", BlockState.RATIFIED, Shape(("shop",)))
LEAD = Lead("shop/cart.py", BLOCK, "make test")


def case(name="a", *, kind="bug", age_s=60, says=None, brain="brn_1", reachable=True, before=False, lead=LEAD):
    report = ReportState(name, 1, plus(NOW, -age_s), kind, name, "shop", says or name, None, brain)
    return ReportFacts(report, brain, reachable, before, lead)
