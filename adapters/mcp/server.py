"""Serving the tools over stdio."""

import os
from contextlib import suppress
from importlib.metadata import version
from inspect import cleandoc
from typing import Any

import msgspec
from anyio import to_thread
from mcp import types
from mcp.server import MCPServer
from msgspec.structs import replace
from pydantic import ValidationError

from remit.adapters.failures import refusing
from remit.adapters.mcp.catalogue import tools_for
from remit.adapters.mcp.tool import Tool, input_schema
from remit.domain.callers import Caller, admit_name
from remit.domain.limits import clip
from remit.domain.refusals import Code, Refusal
from remit.service import presences
from remit.service.app import App
from remit.service.brains.binding import require_own_brain

INSTRUCTIONS = """\
Remit keeps the record of agents' work in this repository.
1. Call north with your task before you read or edit: it names the likely files and anyone in your way.
2. For a sub-agent: delegate, give it the prompt_markdown, and debrief when it ends.
3. For work to land: mission_open, commit on a branch, mission_gate. Only the owner lands it.
4. Found a bug that is not your task? File a report, and do not fix it.
A refusal gives its code, evidence and next move."""
_HOOKED_CLIENT = "claude-code"
"""Its hooks already put it on the roster, under a name of their own."""


class Server(MCPServer[Any]):
    def __init__(self, app: App, caller: Caller) -> None:
        super().__init__("remit", instructions=INSTRUCTIONS, version=version("remit"), log_level="WARNING")
        self._app = app
        self.caller = replace(caller, confined=True, marker=caller.marker or "MCP")

    async def list_tools(self) -> list[types.Tool]:
        tools = await to_thread.run_sync(tools_for, self._app, self.caller)
        return [
            types.Tool(name=name, description=cleandoc(tool.__doc__ or ""), input_schema=input_schema(tool))
            for name, tool in tools.items()
        ]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> types.CallToolResult:
        if self.caller.agent is None and context is not None:
            self._name_after(context.session.client_params)
        try:
            result, failed = await to_thread.run_sync(self._call, name, arguments), False
        except Refusal as refusal:
            result, failed = refusal.document(), True
        text = msgspec.json.encode(result, enc_hook=str).decode()
        content = types.TextContent(type="text", text=text)
        return types.CallToolResult(content=[content], structured_content=msgspec.json.decode(text), is_error=failed)

    def _name_after(self, client: types.InitializeRequestParams | None) -> None:
        """An agent that gives no name still shows on the roster."""
        program = client.client_info.name if client else "agent"
        if program != _HOOKED_CLIENT:
            plain = "".join(filter(str.isprintable, program))
            self.caller = replace(self.caller, agent=admit_name(f"{clip(plain, 40)}-{os.getpid()}"))

    def _call(self, name: str, arguments: dict[str, Any]) -> object:
        with refusing():
            tool = self._parse(name, arguments)
            caller = replace(self.caller, agent=admit_name(tool.agent)) if tool.agent else self.caller
            if tool.worktree:
                caller = replace(caller, cwd=os.path.join(caller.cwd, tool.worktree.replace("\0", "")))
                require_own_brain(self._app, self.caller, caller.cwd)
            if tool.beats:
                presences.note_call(self._app, caller)
            return tool.run(self._app, caller)

    def _parse(self, name: str, arguments: dict[str, Any]) -> Tool:
        kind = tools_for(self._app, self.caller, asked=name).get(name)
        if kind is None:
            raise Refusal(Code.INVALID_INPUT, f"There is no tool {clip(name, 60)!r}.", "List the tools.")
        try:
            return kind.model_validate(arguments)
        except ValidationError as error:
            said = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5])
            raise Refusal(Code.INVALID_INPUT, clip(said, 500), f"Call {name} as its schema says.") from None


def serve(app: App, caller: Caller) -> None:
    server = Server(app, caller)
    try:
        server.run("stdio")
    finally:
        if server.caller.agent != caller.agent:  # The name that it was lent ends with this server.
            with suppress(Refusal, OSError):
                presences.leave(app, server.caller)
