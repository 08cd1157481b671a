"""Carrying out one client's calls, under the name that it goes by."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from remit.adapters.failures import refusing
from remit.adapters.hooks import pending
from remit.adapters.mcp import catalogue
from remit.adapters.mcp.arguments import ignored, parse
from remit.adapters.process.host_processes import agent_process
from remit.domain.callers import Caller, admit_name
from remit.domain.limits import clip
from remit.domain.refusals import Refusal
from remit.domain.text import printable_line
from remit.service import presences
from remit.service.app import App
from remit.service.brains.binding import require_own_brain


class Calls:
    def __init__(self, app: App, caller: Caller) -> None:
        self._app = app
        self._caller = caller
        self._made_up_name: str | None = None

    def run(self, name: str, arguments: Mapping[str, Any], client: str) -> tuple[object, str | None]:
        """Give a tool's answer, and a remark if it ignored any argument."""
        pending.wait_for(pending.of_agents())
        with refusing():
            tool = parse(catalogue.named(name), arguments)
            caller = replace(self._caller, agent=admit_name(tool.agent or self._caller.agent or self._name(client)))
            if tool.worktree:
                caller = replace(caller, cwd=os.path.join(caller.cwd, tool.worktree.replace("\0", "")))
                require_own_brain(self._app, self._caller, caller.cwd)
            if tool.beats:
                presences.note_call(self._app, caller)
            return tool.run(self._app, caller), ignored(type(tool), arguments)

    def leave(self) -> None:
        """End the presence of an agent that had to be named here."""
        if self._made_up_name:
            with suppress(Refusal, OSError):
                presences.leave(self._app, replace(self._caller, agent=self._made_up_name))

    def _name(self, client: str) -> str:
        """Name the caller as its hooks did, so that it does not collide with itself, or else after its client."""
        present, program = [], agent_process(self._app.host, os.getppid())
        with suppress(Refusal), self._app.log.read() as view:  # A damaged roster is no reason to refuse every tool.
            present = presences.live(self._app, view)
        if hooked := [p.agent_id for p in present if p.process and p.process == program and p.parent is None]:
            return hooked[-1]
        self._made_up_name = self._made_up_name or f"{clip(printable_line(client), 40)}-{os.getpid()}"
        return self._made_up_name
