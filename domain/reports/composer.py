"""Which reports become charters, and why the others do not."""

from collections.abc import Iterable, Iterator, Sequence

from remit.domain.blocks.state import Block
from remit.domain.instants import DAY, Instant, plus
from remit.domain.ranking.kinds import FileKind, kind_of
from remit.domain.refusals import Code
from remit.domain.reports.report import ReportClass
from remit.domain.reports.state import ReportState, age_order
from remit.domain.values import Value

ELIGIBLE = frozenset({ReportClass.BUG, ReportClass.HONESTY})
MAX_AGE_S = 14 * DAY
MAX_PER_TICK = 1
MAX_OPEN = 3


class Lead(Value, frozen=True):
    """Where a report's anchors lead."""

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


class CharterDecision(Value, frozen=True):
    case: ReportFacts
    refusal: Code | None
    """None for a charter."""

    @property
    def is_news(self) -> bool:
        """A refusal is recorded once."""
        report = self.case.report
        return self.refusal is None or (self.refusal, self.case.brain_id) != (report.code, report.brain_id)


def compose(cases: Iterable[ReportFacts], open_charters: int, now: Instant) -> Iterator[CharterDecision]:
    """One tick's decisions, oldest report first."""
    room = min(MAX_PER_TICK, MAX_OPEN - open_charters)
    chartered: set[tuple[str | None, str]] = set()
    for case in sorted(cases, key=lambda case: age_order(case.report)):
        fault = (case.brain_id, case.report.signature)
        refusal = screen(case, now) or (Code.DUPLICATE_REPORT if fault in chartered else examine(case.lead))
        if refusal is None and len(chartered) >= room:
            refusal = Code.CAP_REACHED
        if refusal is None:
            chartered.add(fault)
        yield CharterDecision(case, refusal)


def screen(case: ReportFacts, now: Instant) -> Code | None:
    """The refusals that need no look at the code."""
    if case.report.kind not in ELIGIBLE:
        return Code.INELIGIBLE_CLASS
    if not case.reachable:
        return Code.FOREIGN_BRAIN
    if case.report.written_at < oldest_allowed(now):
        return Code.TOO_OLD
    return Code.DUPLICATE_REPORT if case.chartered_before else None


def examine(lead: Lead) -> Code | None:
    if lead.block is None or not lead.block.ratified:
        return Code.UNKNOWN_BLOCK
    if lead.block.shape.human_only:
        return Code.HUMAN_ONLY
    return None if lead.gate else Code.NO_GATE_DERIVABLE


def oldest_allowed(now: Instant) -> Instant:
    """So that importing a backlog starts nothing."""
    return plus(now, -MAX_AGE_S)


def suspect(likeliest: Sequence[str]) -> str | None:
    """The file in which the fault most likely lies. A test that shows a fault is seldom where it is mended."""
    return next((path for path in likeliest if kind_of(path) is not FileKind.TEST), next(iter(likeliest), None))
