"""Each MCP tool, called through the official client on a server that is already running."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from benchmarks.figures import PROGRAM
from benchmarks.table.places import Place
from benchmarks.table.rows import READ, Limits, Table
from remit.adapters.mcp.catalogue import TOOLS
from remit.adapters.mcp.reading_tools import READING_TOOLS

RECIPES: dict[str, tuple[dict[str, object], str]] = {
    "north": ({"task": "{task}"}, "{file}"),
    "cockpit": ({}, "first"),
    "board": ({}, "{mission}"),
    "memory_recall": ({"query": "fence glob"}, "A fence is a glob"),
    "delegate": ({"task": "{task}"}, r"(?P<packet>dlg_\w+)"),
    "debrief": ({"delegation_id": "{packet}", "outcome": "success"}, "{packet}"),
    "report": ({"kind": "bug", "what": "{task}, again"}, "report_id"),
    "memory_add": ({"text": "A path has no leading slash"}, r"(?P<noted>clm_\w+)"),
    "memory_learn": ({"claim_id": "{noted}", "feedback": "helped", "agent": "bo"}, "{noted}"),
    "presence": ({"paths": ["{file}"]}, "{file}"),
    "mission_open": ({"title": "Rename", "worktree": "{other_tree}"}, r"(?P<opened>msn_\w+)"),
    "mission_post": ({"mission_id": "{opened}", "phase": "executing"}, "executing"),
    "mission_gate": ({"mission_id": "{opened}"}, "merge_wait"),
    "plan_add": ({"title": "More", "tasks": [{"key": "more", "title": "More"}]}, "pln_"),
}
"""The arguments of each tool, and what it must say. They are called in this order."""
OF_A_RUN = {"list_peers": ({}, "fixer"), "delegate__fixer": ({"task": "{task}"}, "Fixed")}


def without_recipe() -> set[str]:
    return {*(tool.name for tool in TOOLS), *READING_TOOLS} - {*RECIPES, *OF_A_RUN}


@contextmanager
def _served(place: Place, variables: dict[str, str]) -> Iterator[Callable[..., float]]:
    home = place.home
    server = StdioServerParameters(command=PROGRAM, args=["mcp"], cwd=home.root, env=home.environment | variables)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(stdio_client(server))) as client:

        def call(name: str, arguments: dict[str, object], says: str) -> float:
            given = json.loads(place.filled(json.dumps(arguments)))
            started = time.perf_counter()
            result = portal.call(client.call_tool, name, given)
            seconds = time.perf_counter() - started
            place.require(name, result.content[0].text, says, succeeded=not result.is_error)
            return seconds

        yield call


def time_tools(table: Table, places: Sequence[Place], *, of_a_run: bool) -> None:
    with ExitStack() as stack:
        variables = [
            {"REMIT_RUN": each.names["live_run"]} if of_a_run else {"REMIT_AGENT": "visitor"} for each in places
        ]
        servers = [stack.enter_context(_served(*each)) for each in zip(places, variables, strict=True)]
        for name, recipe in (OF_A_RUN if of_a_run else RECIPES).items():
            works = [partial(call, name, *recipe) for call in servers]
            if name in READING_TOOLS:
                table.repeated(f"MCP {name}", works, Limits(READ))
            else:
                table.once(f"MCP {name}", works)
