"""Serving the tools over stdio."""

import io
import os
import sys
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

from remit.adapters.bounded_lines import bounded_lines
from remit.adapters.failures import refusing
from remit.adapters.mcp import catalogue
from remit.adapters.mcp.tool import Tool, input_schema
from remit.adapters.process.host_processes import agent_process
from remit.domain.callers import Caller, admit_name
from remit.domain.limits import ENDLESS_LINE_BYTES, clip
from remit.domain.refusals import Code, Refusal
from remit.domain.text import printable_line
from remit.service import presences
from remit.service.app import App
from remit.service.brains.binding import require_own_brain
from remit.service.validation import problems_in

INSTRUCTIONS = """\
Remit keeps the record of agents' work in this repository.
1. Call north with your task before you read or edit: it names the likely files and anyone in your way.
2. For a sub-agent: delegate, give it the prompt_markdown, and debrief when it ends.
3. For work to land: mission_open, commit on a branch, mission_gate. Only the owner lands it.
4. Found a bug that is not your task? File a report, and do not fix it.
A refusal gives its code, evidence and next move."""


class ToolServer(MCPServer[Any]):
    def __init__(self, app: App, caller: Caller) -> None:
        super().__init__("remit", instructions=INSTRUCTIONS, version=version("remit"), log_level="WARNING")
        self._app = app
        self._caller = replace(caller, confined=True, marker=caller.marker or "MCP")
        self._program = agent_process(app.host, os.getppid())
        self._made_up_name: str | None = None

    async def list_tools(self) -> list[types.Tool]:
        tools = await to_thread.run_sync(catalogue.listed, self._app, self._caller)
        return [
            types.Tool(name=tool.name, description=cleandoc(tool.__doc__ or ""), input_schema=input_schema(tool))
            for tool in tools
        ]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> types.CallToolResult:
        greeting = context and context.session.client_params
        client = greeting.client_info.name if greeting else "agent"
        try:
            result, failed = await to_thread.run_sync(self._call, name, arguments, client), False
        except Refusal as refusal:
            result, failed = refusal.document(), True
        text = msgspec.json.encode(result, enc_hook=str).decode()
        content = types.TextContent(type="text", text=text)
        return types.CallToolResult(content=[content], structured_content=msgspec.json.decode(text), is_error=failed)

    def _call(self, name: str, arguments: dict[str, Any], client: str) -> object:
        with refusing():
            tool = self._parse(name, arguments)
            caller = replace(self._caller, agent=admit_name(tool.agent or self._caller.agent or self._name(client)))
            if tool.worktree:
                caller = replace(caller, cwd=os.path.join(caller.cwd, tool.worktree.replace("\0", "")))
                require_own_brain(self._app, self._caller, caller.cwd)
            if tool.beats:
                presences.note_call(self._app, caller)
            return tool.run(self._app, caller)

    def _name(self, client: str) -> str:
        """Name the caller as its hooks did, so that it does not collide with itself, or else after its client."""
        present = []
        with suppress(Refusal), self._app.log.read() as view:  # A damaged roster is no reason to refuse every tool.
            present = presences.live(self._app, view)
        if hooked := [p.agent_id for p in present if p.process and p.process == self._program and p.parent is None]:
            return hooked[-1]
        self._made_up_name = self._made_up_name or f"{clip(printable_line(client), 40)}-{os.getpid()}"
        return self._made_up_name

    def leave(self) -> None:
        """End the presence of an agent that this server had to name."""
        if self._made_up_name:
            with suppress(Refusal, OSError):
                presences.leave(self._app, replace(self._caller, agent=self._made_up_name))

    def _parse(self, name: str, arguments: dict[str, Any]) -> Tool:
        try:
            return catalogue.named(name).model_validate(arguments)
        except ValidationError as error:
            said = problems_in(error, "arguments")
            raise Refusal(Code.INVALID_INPUT, clip(said, 500), f"Call {name} as its schema says.") from None


def serve(app: App, caller: Caller) -> None:
    server = ToolServer(app, caller)
    # The library would read a line of any length. As it does itself, no child is left a way to the client's input.
    requests = bounded_lines(os.fdopen(os.dup(0), "rb"), ENDLESS_LINE_BYTES)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    sys.stdin = io.TextIOWrapper(requests, "utf-8")
    try:
        server.run("stdio")
    except* Refusal as refused:
        raise refused.exceptions[0] from None
    finally:
        server.leave()
