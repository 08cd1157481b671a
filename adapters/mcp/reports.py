"""The tool for complaining."""

from pydantic import Field

from remit.adapters.mcp.tool import Effect, Tool
from remit.domain.callers import Caller
from remit.domain.reports.report import ReportClass
from remit.service.app import App


class Report(Tool, effect=Effect.RECORDS):
    """File a bug, a dishonest result, friction or a win that is outside your task. Another agent takes it up later."""

    name = "report"
    kind: ReportClass = Field(alias="class")
    what: str
    expected: str | None = None
    snippet: str | None = None
    tool: str | None = None
    repo: str | None = Field(None, description="Default: this one")

    def run(self, app: App, caller: Caller) -> object:
        from remit.service.reports.intake import ReportRequest, add

        return add(app, caller, ReportRequest(self.kind, self.what, self.expected, self.snippet, self.tool, self.repo))
