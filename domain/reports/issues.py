"""Reports that come from a forge's issues."""

from collections.abc import Iterable

from remit.domain.brains.origins import normal_origin
from remit.domain.instants import Instant
from remit.domain.reports.report import ForgeIssue, Report, ReportClass, report_id

_WISHES = ("enhancement", "feature", "question", "documentation", "proposal")


def report_of(
    issue: ForgeIssue, brain_id: str, at: Instant, title: str, body: str, labels: Iterable[str], author: str | None
) -> Report:
    """Make an issue's report. Its id is of the issue alone, so one that was edited since is known already."""
    said = " ".join(labels).casefold()
    kind = ReportClass.FRICTION if "bug" not in said and any(wish in said for wish in _WISHES) else ReportClass.BUG
    what = "\n\n".join(filter(None, (" ".join(title.split()), body.replace("\r\n", "\n").strip())))
    return Report(report_id(f"{brain_id} {issue.url.casefold()}".encode()), at, kind, what, agent=author, issue=issue)


def reference_to(issue: ForgeIssue, origin: str | None) -> str:
    """Name an issue as a forge reads it. A bare number would name another in a fork, whose issues are its own."""
    project = normal_origin(issue.url.rsplit("/", 2)[0])
    is_elsewhere = origin is not None and not origin.startswith("/") and origin.casefold() != project.casefold()
    return f"{project.partition('/')[2] if is_elsewhere else ''}#{issue.number}"
