"""What happens to a report."""

from remit.domain.events import Event
from remit.domain.refusals import Code
from remit.domain.reports.report import Report
from remit.domain.stamps import Stamp


class ReportEvent(Event, frozen=True):
    report_id: str

    @property
    def stream(self) -> str:
        return f"rpt_{self.report_id}"


class ReportFiled(ReportEvent, frozen=True):
    """A complaint came in from the field."""

    topic = "report.filed"
    report: Report
    signature: str
    brain_id: str | None
    """None if it names no brain, or several."""
    filed_from: str | None
    """The brain in which it was filed. If that is ever isolated, the report stays inside it."""
    clone_id: str | None = None
    """The clone in which it was filed."""


class ReportMoved(ReportEvent, frozen=True):
    """A report followed its clone into another brain. With no brain, only the owner can say which it is about."""

    topic = "report.moved"
    brain_id: str | None
    filed_from: str | None


class ReportRefused(ReportEvent, frozen=True):
    """No charter was composed from a report, for the reason that the code gives."""

    topic = "report.refused"
    code: Code
    brain_id: str | None
    path: str | None = None
    """The file to which its anchors led."""
    block_id: str | None = None


class ReportChartered(ReportEvent, frozen=True):
    """A mission was composed from a report."""

    topic = "report.chartered"
    brain_id: str
    mission_id: str
    block_id: str | None
    gate: str
    path: str | None = None
    stamp: Stamp | None = None
    """None if the sweep composed it."""


class ReportDismissed(ReportEvent, frozen=True):
    """The owner dismissed a report."""

    topic = "report.dismissed"
    stamp: Stamp
