"""From a report's words to a file, a block and a gate."""

from msgspec.structs import replace

from remit.domain.blocks.state import Block, block_of
from remit.domain.callers import Caller
from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.ranking.survey import Query
from remit.domain.refusals import Code, Refusal
from remit.domain.reports.composer import Lead, suspect
from remit.domain.reports.report import Report
from remit.projections.blocks import Blocks
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.brains.binding import locate
from remit.service.brains.proof import gate_of
from remit.service.delegation.packets import with_brain_context
from remit.service.ports.log import View

_ABSTENTIONS = (Code.UNSCOPABLE, Code.NEEDS_INGEST, Code.TOO_LARGE)


class Suspects:
    """Ranks each report once, and looks at each checkout once. Use it with no lock."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._states: dict[str, tuple[Checkout, Snapshot]] = {}
        self._paths: dict[str, str | None] = {}

    def of(self, view: View, brain_id: str, root: str, report: Report) -> str | None:
        """No fence applies here: a fault in a human-only block must be known as one, not pinned on its neighbour."""
        if report.report_id not in self._paths:
            query = replace(with_brain_context(view, brain_id, Query(report.text)), fences=())
            self._paths[report.report_id] = self._rank(root, query)
        return self._paths[report.report_id]

    def _rank(self, root: str, query: Query) -> str | None:
        try:
            if root not in self._states:
                checkout = locate(self._app, Caller(root))
                self._states[root] = (checkout, self._app.changes.snapshot(checkout))
            survey = self._app.codemap.survey(*self._states[root], query)
        except Refusal as refusal:
            if refusal.code in _ABSTENTIONS:
                return None
            raise
        return suspect((*survey.expected_change, *(anchor.path for anchor in survey.anchors)))


def lead_to(app: App, view: View, brain_id: str, root: str, path: str | None, block: Block | None = None) -> Lead:
    """By the blocks and settings that the view has. `block` is one that the owner chose."""
    block = block or (block_of(view.of(Blocks).of_brain(brain_id), path) if path else None)
    gate = gate_of(app, view.of(Brains)[brain_id], block, root)
    return Lead(path, block, gate.command if gate else None)
