"""From a report's words to a file, a block and a gate, and from those to a charter."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from remit.domain.blocks.state import Block, block_of
from remit.domain.callers import Caller
from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.missions.events import Opener
from remit.domain.missions.state import Mission
from remit.domain.ranking.survey import Query
from remit.domain.refusals import Code, Refusal
from remit.domain.reports import decide
from remit.domain.reports.charter import SWEEP, Charter, budget_for, first_letter, preamble, scope_of
from remit.domain.reports.composer import Lead, faulty_file
from remit.domain.reports.report import Report
from remit.domain.stamps import Stamp
from remit.projections.blocks import Blocks
from remit.projections.brains import Brains
from remit.projections.reports import Reports
from remit.service.app import App
from remit.service.brains.binding import locate
from remit.service.brains.proof import gate_of
from remit.service.missions.lifecycle import start_mission
from remit.service.ports.log import Transaction, View
from remit.service.reports.lookup import BrainDirectory

if TYPE_CHECKING:  # An idle tick composes no packet, so each function imports what it needs for one.
    from remit.service.delegation.packets import PacketDraft

_ABSTENTIONS = (Code.UNSCOPABLE, Code.NEEDS_INGEST, Code.TOO_LARGE)


class FaultLocator:
    """Finds the file that each report is about, with no lock. It ranks a report, and reads a checkout, only once."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._states: dict[str, tuple[Checkout, Snapshot]] = {}
        self._paths: dict[str, str | None] = {}
        self.failed: dict[str, Refusal] = {}
        """The reports that a tick could not rank or charter. The next one tries them again."""

    def file_of(self, view: View, brain_id: str, root: str, report: Report) -> str | None:
        """Find the likeliest file. No fence applies, or a fault in a human-only block would be put on its neighbour."""
        from remit.service.ranking import with_brain_context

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
        return faulty_file((*survey.expected_change, *(anchor.path for anchor in survey.anchors)))


def lead_to(app: App, view: View, brain_id: str, root: str, path: str | None, block: Block | None = None) -> Lead:
    """Find the block and the gate of a path. `block` is one that the owner chose."""
    block = block or (block_of(view.of(Blocks).of_brain(brain_id), path) if path else None)
    gate = gate_of(app, view.of(Brains)[brain_id], block, root)
    return Lead(path, block, gate.command if gate else None)


def prepare(app: App, report: Report, brain_id: str, root: str, lead: Lead) -> tuple[Charter, "PacketDraft"]:
    """Compose a charter's packet, with no lock. Only the report is ranked, so the charter's own words pull no file."""
    from remit.service.delegation import packets

    gate, charter = decide.require_workable(lead), Charter(app.new_id("msn"), brain_id, lead)
    request = packets.DelegateRequest(
        report.text,
        paths=scope_of(lead),
        budget=budget_for(report, gate),
        with_task=False,
        waits=True,
        mission_id=charter.mission_id,
        block_id=lead.block_id,
        gate=gate,
    )
    draft = packets.compose_packet(app, Caller(root, SWEEP), request)
    if draft.event.brain_id != brain_id:
        message = "The brain's checkout now holds another repository."
        raise Refusal(Code.BRAIN_MISMATCH, message, "Run `remit brain link NAME` in its new checkout.")
    prompt = preamble(report, gate) + draft.packet.prompt_markdown
    packet = replace(draft.packet, prompt_markdown=prompt, masked=report.masked)
    return charter, replace(draft, event=replace(draft.event, packet=packet))


def record(
    app: App, log: Transaction, report_id: str, charter: Charter, packet: "PacketDraft", stamp: Stamp | None = None
) -> Mission:
    """Append a charter with its packet, and open its mission."""
    from remit.service.delegation import packets

    log.append(decide.charter(log.of(Reports)[report_id], charter, BrainDirectory(app, log).brains, stamp, log.now))
    delegation_id = packets.record_packet(log, packet).delegation_id
    letter = first_letter(log.of(Reports)[report_id], delegation_id, by_owner=stamp is not None)
    return start_mission(
        app,
        log,
        charter.brain_id,
        Opener.IMMUNE,
        letter,
        mission_id=charter.mission_id,
        block_declared=bool(letter.block_id),
        report_id=report_id,
    )
