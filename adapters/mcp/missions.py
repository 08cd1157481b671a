"""The tools for putting work on the board."""

from typing import Literal

from pydantic import Field

from remit.adapters.mcp.tool import Tool, is_cancelled
from remit.domain.callers import Caller
from remit.domain.missions.letters import Phase
from remit.domain.presences.decide import Declaration
from remit.domain.presences.events import AgentKind, Intent
from remit.service import presences
from remit.service.app import App
from remit.service.missions import commands, gate_runs
from remit.service.queries import board, mission
from remit.service.queries.presences import list_presences

BOARD_LIMIT = 10


class MissionOpen(Tool):
    """Put a piece of work on the owner's board."""

    name = "mission_open"
    title: str
    block: str | None = None
    delegation_id: str | None = None

    def run(self, app: App, caller: Caller) -> object:
        return commands.open_mission(app, caller, self.title, self.block, self.delegation_id)


class MissionPost(Tool):
    """Move a mission to a phase, with a note. Only mission_gate reaches merge_wait, and only the owner lands."""

    name = "mission_post"
    mission_id: str
    phase: Phase
    note: str | None = None
    prev: str | None = Field(None, description="The letter_id that this follows")

    def run(self, app: App, caller: Caller) -> object:
        return commands.post(app, caller, self.mission_id, self.phase, self.prev, self.note)


class MissionGate(Tool):
    """Run the owner's tests on the mission's committed work. Green makes a candidate, which waits for the owner."""

    name = "mission_gate"
    mission_id: str

    def run(self, app: App, caller: Caller) -> object:
        return gate_runs.gate(app, caller, self.mission_id, is_cancelled)


class Board(Tool):
    """The missions and delegations here, or one mission with its letters."""

    name = "board"
    mission_id: str | None = None

    def run(self, app: App, caller: Caller) -> object:
        if self.mission_id:
            return mission.show(app, caller, self.mission_id)
        return board.board(app, caller, limit=BOARD_LIMIT)


class Presence(Tool):
    """beat: say what you are about to change, and learn of collisions. list: who works where. leave: when done."""

    name = "presence"
    beats = False
    action: Literal["beat", "list", "leave"] = "beat"
    paths: tuple[str, ...] | None = None
    blocks: tuple[str, ...] | None = None
    theme: str | None = None
    intent: Intent | None = None
    kind: AgentKind | None = None
    ttl: int | None = Field(None, description="Seconds")

    def run(self, app: App, caller: Caller) -> object:
        if self.action == "leave":
            return presences.leave(app, caller)
        if self.action == "list":
            presences.note_call(app, caller)
            return list_presences(app, caller)
        declared = Declaration(self.kind, self.theme, self.intent, self.paths, self.blocks, self.ttl)
        return presences.beat(app, caller, declared)
