"""Which reports become charters, and why the others do not."""

from collections.abc import Iterable, Iterator, Sequence

from remit.domain.blocks.state import Block
from remit.domain.instants import DAY, Instant, plus
from remit.domain.ranking.kinds import FileKind, is_prose, kind_of
from remit.domain.refusals import Code
from remit.domain.reports.events import ReportRefused
from remit.domain.reports.report import ELIGIBLE
from remit.domain.reports.state import ReportState, age_order
from remit.domain.values import Value

MAX_AGE_S = 14 * DAY
MAX_PER_TICK = 1
MAX_OPEN = 3
MEANINGS = {
    Code.INELIGIBLE_CLASS: "Only bug and honesty reports are chartered.",
    Code.FOREIGN_BRAIN: "It fits no single brain that it can reach. Use Remit in that repository, or name it by path.",
    Code.TOO_OLD: f"It was written over {MAX_AGE_S // DAY} days ago. The owner can charter it in the Hall.",
    Code.DUPLICATE_REPORT: "The same fault has been chartered before.",
    Code.UNKNOWN_BLOCK: "It leads to no ratified block. The owner ratifies blocks on the Hall's map.",
    Code.HUMAN_ONLY: "It leads to a block that is the owner's alone.",
    Code.NO_GATE_DERIVABLE: "There is no gate. The owner sets one with `remit brain set --gate CMD`.",
    Code.CAP_REACHED: f"It waits its turn: one charter a tick, and {MAX_OPEN} open at once.",
}
"""What a refusal means for a report, and what would lift it, in the same words in a terminal and a page."""
ISSUES_WAIT = "Anyone may write an issue, so each waits for the owner's Charter in the Hall."


class Lead(Value, frozen=True):
    """The file and the block to which a report's words lead."""

    path: str | None = None
    block: Block | None = None
    gate: str | None = None
    """The block's, the brain's or the repository's. One never comes from a report."""

    @property
    def block_id(self) -> str | None:
        return self.block.block_id if self.block else None


class ReportFacts(Value, frozen=True):
    """A report, with every fact that its decision uses."""

    report: ReportState
    brain_id: str | None
    """The single brain that it names."""
    reachable: bool
    """Whether that brain has a checkout, and no isolation lies between it and the report."""
    chartered_before: bool
    lead: Lead = Lead()
    """Not needed for a case that `screen` refuses."""
    root: str | None = None
    """The brain's checkout."""


class CharterDecision(Value, frozen=True):
    case: ReportFacts
    refusal: Code | None
    """None for a charter."""


def compose(cases: Iterable[ReportFacts], open_charters: int, now: Instant) -> Iterator[CharterDecision]:
    """Decide a tick's reports, oldest first. A refusal is recorded once, so one that stands already is left out."""
    room = min(MAX_PER_TICK, MAX_OPEN - open_charters)
    chartered: set[tuple[str | None, str]] = set()
    for case in sorted(cases, key=lambda case: age_order(case.report)):
        fault = (case.brain_id, case.report.signature)
        refusal = screen(case, now) or (Code.DUPLICATE_REPORT if fault in chartered else examine(case.lead))
        if refusal is None and len(chartered) >= room:
            refusal = Code.CAP_REACHED
        if refusal is None:
            chartered.add(fault)
        if refusal is None or (refusal, case.brain_id) != (case.report.code, case.report.brain_id):
            yield CharterDecision(case, refusal)


def confirms(planned: ReportFacts, fresh: Iterable[ReportFacts], open_charters: int, now: Instant) -> bool:
    """Whether a report whose packet was composed with no lock is still to be chartered, and with the same lead."""
    return any(not each.refusal and each.case.lead == planned.lead for each in compose(fresh, open_charters, now))


def refuse(cases: Iterable[ReportFacts], at: Instant) -> list[ReportRefused]:
    """Refuse the reports that a tick has not chartered. One that is fit waits its turn."""
    return [
        ReportRefused(case.report.report_id, code, case.brain_id, case.lead.path, case.lead.block_id, at=at)
        for case, code in ((each.case, each.refusal) for each in compose(cases, MAX_OPEN, at))
        if code
    ]


def screen(case: ReportFacts, now: Instant) -> Code | None:
    """Find the first refusal that needs no look at the code."""
    if case.report.kind not in ELIGIBLE:
        return Code.INELIGIBLE_CLASS
    if not case.reachable:
        return Code.FOREIGN_BRAIN
    if case.report.written_at < oldest_allowed(now):
        return Code.TOO_OLD
    return Code.DUPLICATE_REPORT if case.chartered_before else None


def examine(lead: Lead) -> Code | None:
    """Find the first refusal that follows from where the report leads."""
    if lead.block is None or not lead.block.ratified:
        return Code.UNKNOWN_BLOCK
    if lead.block.shape.human_only:
        return Code.HUMAN_ONLY
    return None if lead.gate else Code.NO_GATE_DERIVABLE


def oldest_allowed(now: Instant) -> Instant:
    """The age limit of a report, which is there so that importing a backlog starts nothing."""
    return plus(now, -MAX_AGE_S)


def faulty_file(likeliest: Sequence[str]) -> str | None:
    """Pick the file in which the fault most likely lies.

    A doc or a changelog only speaks of a fault, and a test that shows one is seldom where it is mended.
    """
    code = [path for path in likeliest if not is_prose(path)]
    return next((path for path in code if kind_of(path) is not FileKind.TEST), next(iter(code), None))
