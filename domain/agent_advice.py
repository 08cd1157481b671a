"""Fitting advice to where an agent is. In a sandbox a command can record nothing, while MCP tools run outside it."""

import re

from remit.domain.callers import Caller
from remit.domain.refusals import Code, Refusal

TOOLS_FOR_ALL = {
    "north": "north",
    "delegate": "delegate",
    "debrief": "debrief",
    "report add": "report",
    "memory add": "memory_add",
    "memory recall": "memory_recall",
    "memory learn": "memory_learn",
}
TOOLS_IN_A_RUN = {"peer list": "list_peers", "peer ask": "delegate__<peer>"}
TOOLS_OUTSIDE_A_RUN = {
    "cockpit": "cockpit",
    "board": "board",
    "mission show": "board",
    "mission open": "mission_open",
    "mission post": "mission_post",
    "mission gate": "mission_gate",
    "plan add": "plan_add",
    "plan show": "board",
    **{f"presence {action}": "presence" for action in ("beat", "list", "leave")},
}
"""Each of the three maps a command to the tool that does the same."""
RUNNERS_MOVE = "Do the task in this worktree. When you finish, Remit commits what you leave and runs the gate."

_COMMAND = re.compile(r"(?P<verb>\b[Rr]un )?`remit (?P<words>[^`]*)`")


def tool_for(command: str, caller: Caller) -> str | None:
    """Name the tool in this caller's listing that does what a command does, given without `remit`."""
    tools = TOOLS_FOR_ALL | (TOOLS_IN_A_RUN if caller.run_id else TOOLS_OUTSIDE_A_RUN)
    words = command.split()
    return tools.get(" ".join(words[:2])) or tools.get(" ".join(words[:1]))


def advice_for(caller: Caller, advice: str) -> str:
    """Recommend tools in place of commands, unless the caller has just shown that commands work for it."""

    def as_tool(found: re.Match[str]) -> str:
        if (tool := tool_for(found["words"], caller)) is None:
            return found[0]
        verb = {"Run ": "Call ", "run ": "call ", None: ""}[found["verb"]]
        return f"{verb}the MCP tool `{tool}`"

    if not caller.sandboxed and not caller.confined:
        return advice
    return re.sub(r"(^|\. )the MCP tool", r"\1The MCP tool", _COMMAND.sub(as_tool, advice))


def refusal_for(caller: Caller, refusal: Refusal, command: str = "") -> Refusal:
    """Fit a refusal to its caller. In a sandbox, a command that could not reach the home says what to use instead."""
    if not caller.sandboxed or refusal.code not in (Code.SYSTEM_ERROR, Code.STORE_UNAVAILABLE):
        return Refusal(refusal.code, refusal.message, advice_for(caller, refusal.next_move), **refusal.evidence)
    if tool := tool_for(command, caller):
        next_move = f"Call Remit's MCP tool `{tool}`, which runs outside the sandbox."
    elif caller.run_id:
        next_move = RUNNERS_MOVE if command.startswith("mission") else "Do without it."
    else:
        next_move = "Ask for this command to be run outside the sandbox."
    message = f"This shell is in a sandbox, where Remit's home is read-only. {refusal.message}"
    return Refusal(refusal.code, message, next_move, **refusal.evidence)
