"""Which tools a caller has. None of them lands, ratifies, adds a runner or spawns a mission."""

from remit.adapters.mcp.delegation import Cockpit, Debrief, Delegate, North
from remit.adapters.mcp.memory import MemoryAdd, MemoryLearn, MemoryRecall
from remit.adapters.mcp.missions import Board, MissionGate, MissionOpen, MissionPost, Presence
from remit.adapters.mcp.peers import PEER_PREFIX, ListPeers, peer_tool
from remit.adapters.mcp.plans import PlanAdd
from remit.adapters.mcp.reports import Report
from remit.adapters.mcp.tool import Tool
from remit.domain.callers import Caller
from remit.domain.refusals import Code, Refusal
from remit.service.app import App

_FOR_ALL = (North, Delegate, Debrief, Report, MemoryAdd, MemoryRecall, MemoryLearn)
_BOOKKEEPING = (Cockpit, MissionOpen, MissionPost, MissionGate, Board, Presence, PlanAdd)
"""Remit does all of this for a run, whose peers take these tools' place in the listing."""
TOOLS: tuple[type[Tool], ...] = (*_FOR_ALL, *_BOOKKEEPING)
_FIXED: tuple[type[Tool], ...] = (*TOOLS, ListPeers)


def listed(app: App, caller: Caller) -> list[type[Tool]]:
    if caller.run_id is None:
        return list(TOOLS)
    from remit.service.queries.peers import list_peers

    try:
        peers = list_peers(app, caller).peers
    except Refusal:  # This run may not choose a peer.
        return list(_FOR_ALL)
    return [*_FOR_ALL, ListPeers, *(peer_tool(peer.name, peer.description) for peer in peers)]


def named(name: str) -> type[Tool]:
    """Find a tool by name. Any peer is found, so that one which is not offered is refused with the reason."""
    if name.startswith(PEER_PREFIX):
        return peer_tool(name.removeprefix(PEER_PREFIX))
    for tool in _FIXED:
        if tool.name == name:
            return tool
    raise Refusal(Code.INVALID_INPUT, "There is no such tool.", "List the tools.")
