"""The tools for putting work on the board."""

from typing import ClassVar, Literal

from pydantic import Field

from remit.adapters.mcp.tool import Effect, Tool, is_cancelled
from remit.domain.callers import Caller
from remit.domain.missions.letters import Phase
from remit.domain.presences.decide import Declaration
from remit.domain.presences.events import AgentKind, Intent
from remit.service.app import App

BOARD_LIMIT = 10


class MissionOpen(Tool, effect=Effect.RECORDS):
    """Put a piece of work on the owner's board."""

    name = "mission_open"
    mistaken: ClassVar = {"depends_on": "after"}
    title: str
    block: str | None = None
    delegation_id: str | None = None
    brief: str | None = None
    after: tuple[str, ...] = Field((), description="Ids of missions to build on")

    def run(self, app: App, caller: Caller) -> object:
        from remit.service.missions import commands

        return commands.open_mission(app, caller, self.title, self.block, self.delegation_id, self.brief, self.after)


class MissionPost(Tool, effect=Effect.RECORDS):
    """Move a mission to a phase, with a note. Only mission_gate reaches merge_wait, and only the owner lands."""

    name = "mission_post"
    mission_id: str
    phase: Phase
    note: str | None = None
    prev: str | None = Field(None, description="The letter_id that this follows")

    def run(self, app: App, caller: Caller) -> object:
        from remit.service.missions import commands

        return commands.post(app, caller, self.mission_id, self.phase, self.prev, self.note)


class MissionGate(Tool, effect=Effect.RUNS):
    """Run the owner's tests on the mission's committed work. Green makes a candidate. If still running, call again."""

    name = "mission_gate"
    mission_id: str

    def run(self, app: App, caller: Caller) -> object:
        from remit.service.attempts.gate import gate_or_return

        return gate_or_return(app, caller, self.mission_id, is_cancelled)


class Board(Tool, effect=Effect.READS):
    """The missions and delegations here, one mission with its letters, or one plan."""

    name = "board"
    mission_id: str | None = None
    plan_id: str | None = None

    def run(self, app: App, caller: Caller) -> object:
        from remit.service.queries import board, mission, plans

        if self.plan_id:
            return plans.show(app, caller, self.plan_id).plan
        if self.mission_id:
            return mission.show(app, caller, self.mission_id)
        return board.board(app, caller, limit=BOARD_LIMIT)


class Presence(Tool, effect=Effect.RECORDS):
    """beat: say what you are about to change, and learn of collisions. list: who works where. leave: when done."""

    name = "presence"
    mistaken: ClassVar = {"files": "paths"}
    beats = False
    action: Literal["beat", "list", "leave"] = "beat"
    paths: tuple[str, ...] | None = None
    blocks: tuple[str, ...] | None = None
    theme: str | None = None
    intent: Intent | None = None
    kind: AgentKind | None = None
    ttl: int | None = Field(None, description="Seconds")

    def run(self, app: App, caller: Caller) -> object:
        from remit.service import presences
        from remit.service.queries.presences import list_presences

        if self.action == "leave":
            return presences.leave(app, caller)
        if self.action == "list":
            presences.note_call(app, caller)
            return list_presences(app, caller)
        declared = Declaration(self.kind, self.theme, self.intent, self.paths, self.blocks, self.ttl)
        return presences.beat(app, caller, declared)
