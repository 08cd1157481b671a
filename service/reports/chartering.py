"""Writing a charter: a `judging` letter, and the packet that goes with it."""

from msgspec.structs import replace

from remit.domain.callers import Caller
from remit.domain.delegation.packet import DEFAULT_TOKENS, Budget
from remit.domain.missions.events import Opener
from remit.domain.missions.letters import Capability, Draft, Phase
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.reports.charter import overhead, preamble, scope_of
from remit.domain.reports.composer import Lead
from remit.domain.reports.events import ReportChartered
from remit.domain.reports.report import Report
from remit.domain.stamps import Stamp
from remit.domain.sweep.silence import SWEEP
from remit.domain.values import Value
from remit.projections.reports import Reports
from remit.service.app import App
from remit.service.delegation import packets
from remit.service.missions.lifecycle import start_mission
from remit.service.ports.log import Transaction

MIN_PACKET_TOKENS = 1_000


class Prepared(Value, frozen=True):
    """A charter that is composed, and not yet on the record."""

    report_id: str
    brain_id: str
    mission_id: str
    lead: Lead
    gate: str
    packet: packets.Draft


def prepare(app: App, report: Report, brain_id: str, root: str, lead: Lead) -> Prepared:
    """The slow part, for which no lock is held. The report alone is ranked, so the charter's own words pull no file."""
    assert lead.gate is not None
    mission_id = app.new_id("msn")
    request = packets.DelegateRequest(
        report.text,
        paths=scope_of(lead),
        budget=Budget(max(MIN_PACKET_TOKENS, DEFAULT_TOKENS - overhead(report, lead.gate))),
        with_task=False,
        waits=True,
        mission_id=mission_id,
        block_id=lead.block_id,
        gate=lead.gate,
    )
    draft = packets.compose_packet(app, Caller(root, SWEEP), request)
    if draft.event.brain_id != brain_id:
        message = "The brain's checkout now holds another repository."
        raise Refusal(Code.BRAIN_MISMATCH, message, "Run `remit brain link NAME` in its new checkout.")
    prompt = preamble(report, lead.gate) + draft.packet.prompt_markdown
    packet = replace(draft.packet, prompt_markdown=prompt, masked=report.masked)
    draft = replace(draft, event=replace(draft.event, packet=packet))
    return Prepared(report.report_id, brain_id, mission_id, lead, lead.gate, draft)


def enact(app: App, log: Transaction, prepared: Prepared, stamp: Stamp | None = None) -> Mission:
    report_id, brain_id, mission_id, lead = prepared.report_id, prepared.brain_id, prepared.mission_id, prepared.lead
    block_id = lead.block_id
    log.append(ReportChartered(report_id, brain_id, mission_id, block_id, prepared.gate, lead.path, stamp, at=log.now))
    letter = Draft(
        Phase.JUDGING,
        None if stamp else SWEEP,
        f"Chartered from report {report_id}.",
        title=log.of(Reports)[report_id].title,
        block_id=block_id,
        delegation_id=packets.record_packet(log, prepared.packet).delegation_id,
        capability=Capability.BUILD,
    )
    return start_mission(
        app,
        log,
        brain_id,
        Opener.IMMUNE,
        letter,
        mission_id=mission_id,
        block_declared=bool(block_id),
        report_id=report_id,
    )
