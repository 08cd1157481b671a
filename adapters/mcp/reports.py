"""The tool for complaining."""

from pydantic import Field

from remit.adapters.mcp.tool import Tool
from remit.domain.callers import Caller
from remit.domain.reports.report import ReportClass
from remit.service.app import App
from remit.service.reports.intake import ReportRequest, add


class Report(Tool):
    """File a bug, a dishonest result, friction or a win that is outside your task. Another agent takes it up later."""

    name = "report"
    kind: ReportClass = Field(alias="class")
    what: str
    expected: str | None = None
    snippet: str | None = None
    tool: str | None = None
    repo: str | None = Field(None, description="Default: this one")

    def run(self, app: App, caller: Caller) -> object:
        return add(app, caller, ReportRequest(self.kind, self.what, self.expected, self.snippet, self.tool, self.repo))
