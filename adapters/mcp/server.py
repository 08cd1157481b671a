"""Serving the tools over stdio."""

import io
import os
import sys
from functools import cached_property
from importlib.metadata import version
from inspect import cleandoc
from typing import TYPE_CHECKING, Any

import anyio
import msgspec
from anyio import to_thread
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from msgspec.structs import replace

from remit.adapters.bounded_lines import bounded_lines
from remit.adapters.mcp import catalogue
from remit.adapters.mcp.tool import Effect, Tool, input_schema
from remit.domain.agent_advice import refusal_for
from remit.domain.callers import Caller
from remit.domain.limits import ENDLESS_LINE_BYTES
from remit.domain.refusals import Refusal
from remit.service.app import App

if TYPE_CHECKING:
    from remit.adapters.mcp.calls import Calls

INSTRUCTIONS = """\
Remit keeps the record of agents' work in this repository.
1. Call north with your task before you read or edit: it names the likely files and anyone in your way.
2. For a sub-agent: delegate, give it the prompt_markdown, and debrief when it ends.
3. For work to land: mission_open, commit on a branch, mission_gate. Only the owner lands it.
4. Found a bug that is not your task? File a report, and do not fix it.
A refusal gives its code, evidence and next move."""
RUNS_INSTRUCTIONS = """\
Remit runs you on this task. On a mission it commits what you leave, and runs the gate.
1. Call north with your task for the likely files.
2. If list_peers is listed, a delegate__ tool hands work to that peer.
3. Found a bug that is not your task? File a report, and do not fix it.
Use these tools, not the `remit` command, which can record nothing in a sandbox."""

# A hint that is left out means the worst: destructive, and open to the world.
_ANNOTATIONS = {
    Effect.READS: types.ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=False),
    Effect.RECORDS: types.ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False),
    Effect.RUNS: types.ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=True),
}


class ToolServer(Server[Any]):
    def __init__(self, app: App, caller: Caller) -> None:
        super().__init__(
            "remit",
            version=version("remit"),
            instructions=RUNS_INSTRUCTIONS if caller.run_id else INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        self._app = app
        self._caller = replace(caller, confined=True, marker=caller.marker or "MCP")

    async def serve_stdio(self) -> None:
        async with stdio_server() as (requests, responses):
            await self.run(requests, responses, self.create_initialization_options())

    def leave(self) -> None:
        if "_calls" in vars(self):
            self._calls.leave()

    @cached_property
    def _calls(self) -> "Calls":
        from remit.adapters.mcp.calls import Calls  # The listing needs no use case.

        return Calls(self._app, self._caller)

    async def _list_tools(self, context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        tools = await to_thread.run_sync(catalogue.listed, self._app, self._caller)
        return types.ListToolsResult(tools=[_described(tool) for tool in tools])

    async def _call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        greeting = context.session.client_params
        client = greeting.client_info.name if greeting else "agent"
        try:
            result, remark = await to_thread.run_sync(self._calls.run, params.name, params.arguments or {}, client)
        except Refusal as refusal:
            return _result(refusal_for(self._caller, refusal).document(), None, failed=True)
        return _result(result, remark, failed=False)


def _described(tool: type[Tool]) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=cleandoc(tool.__doc__ or ""),
        input_schema=input_schema(tool),
        annotations=_ANNOTATIONS[tool.effect],
    )


def _result(answer: object, remark: str | None, *, failed: bool) -> types.CallToolResult:
    text = msgspec.json.encode(answer, enc_hook=str).decode()
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=each) for each in (text, remark) if each],
        structured_content=msgspec.json.decode(text),
        is_error=failed,
    )


def serve(app: App, caller: Caller) -> None:
    server = ToolServer(app, caller)
    # The library would read a line of any length. As it does itself, no child is left a way to the client's input.
    requests = bounded_lines(os.fdopen(os.dup(0), "rb"), ENDLESS_LINE_BYTES)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    sys.stdin = io.TextIOWrapper(requests, "utf-8")
    try:
        anyio.run(server.serve_stdio)
    except* Refusal as refused:
        raise refused.exceptions[0] from None
    finally:
        server.leave()
