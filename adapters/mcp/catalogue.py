"""Which tools a caller has. None of them lands, ratifies, adds a runner or spawns a mission."""

from remit.adapters.mcp.delegation import Cockpit, Debrief, Delegate, North
from remit.adapters.mcp.memory import MemoryAdd, MemoryLearn, MemoryRecall
from remit.adapters.mcp.missions import Board, MissionGate, MissionOpen, MissionPost, Presence
from remit.adapters.mcp.reports import Report
from remit.adapters.mcp.tool import Tool
from remit.domain.callers import Caller
from remit.service.app import App

TOOLS: tuple[type[Tool], ...] = (
    *(North, Cockpit, Delegate, Debrief),
    *(MissionOpen, MissionPost, MissionGate, Board, Presence),
    *(Report, MemoryAdd, MemoryRecall, MemoryLearn),
)


def tools_for(app: App, caller: Caller, asked: str | None = None) -> dict[str, type[Tool]]:
    return {tool.name: tool for tool in TOOLS}
