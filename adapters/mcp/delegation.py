"""The tools for finding one's bearings, and for handing a task on."""

from typing import ClassVar

from msgspec.structs import replace
from pydantic import Field

from remit.adapters.mcp.tool import Effect, Tool
from remit.domain.callers import Caller
from remit.domain.delegation.grades import Outcome
from remit.domain.delegation.packet import DEFAULT_NODES, DEFAULT_TOKENS, Budget
from remit.domain.orientation.cockpit import Slot
from remit.service.app import App


class North(Tool, effect=Effect.READS):
    """Call first. Where you are, the files that a task is likely to change, notes, collisions and the next move."""

    name = "north"
    task: str | None = None

    def run(self, app: App, caller: Caller) -> object:
        from remit.service.queries.north import north

        return north(app, caller, self.task)


class Cockpit(Tool, effect=Effect.READS):
    """A one-line summary of each slot, or the list behind one."""

    name = "cockpit"
    slot: Slot | None = None

    def run(self, app: App, caller: Caller) -> object:
        from remit.service.queries.cockpit import cockpit

        return cockpit(app, caller, self.slot)


class Delegate(Tool, effect=Effect.RECORDS):
    """Compose a packet for a sub-agent's task. Give the sub-agent its prompt_markdown, then call debrief."""

    name = "delegate"
    mistaken: ClassVar = {"may_touch": "paths", "scope": "paths", "files": "paths", "must_not_touch": "fences"}
    task: str
    paths: tuple[str, ...] = Field((), description="Files, folders or globs that it may touch")
    seeds: tuple[str, ...] = Field((), description="Files or symbols known to matter")
    fences: tuple[str, ...] = Field((), description="Paths that it must not touch")
    tokens: int = DEFAULT_TOKENS
    max_nodes: int = DEFAULT_NODES
    subagent: str | None = None

    def run(self, app: App, caller: Caller) -> object:
        from remit.service.delegation.packets import DelegateRequest, delegate

        budget = Budget(self.tokens, self.max_nodes)
        return delegate(
            app, caller, DelegateRequest(self.task, self.paths, self.seeds, self.fences, budget, self.subagent)
        )


class Debrief(Tool, effect=Effect.RECORDS):
    """Grade a finished sub-agent's real diff against its packet. Remit finds the diff itself."""

    name = "debrief"
    withheld: ClassVar = {"verify": "a command run by this server would pass your sandbox and permission prompts"}
    mistaken: ClassVar = {"id": "delegation_id", "status": "outcome", "result": "outcome"}
    delegation_id: str | None = None
    outcome: Outcome | None = None
    report: str | None = Field(None, description="The sub-agent's last message")
    findings: tuple[str, ...] = ()
    evidence: str | None = Field(None, description="What proves the outcome")
    touched: tuple[str, ...] | None = Field(None, description="Changed paths, in place of the diff")
    subagent: str | None = None

    def run(self, app: App, caller: Caller) -> object:
        from remit.service.delegation.debriefs import DebriefRequest, debrief

        request = DebriefRequest(self.delegation_id, self.outcome, self.report, self.findings, self.evidence)
        worktree = caller.cwd if self.worktree else None
        return debrief(app, caller, replace(request, touched=self.touched, subagent=self.subagent, worktree=worktree))
