"""What Remit adds to a settings file, and how it knows its own again."""

import os
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from remit.adapters.install.document import Document, Unreadable, container

NAME = "remit"
AS_MODULE = ("-m", "remit.adapters.main")
HOOK_TIMEOUT_S = 10


@dataclass(frozen=True)
class HookEntry:
    event: str
    matcher: str | None
    program: tuple[str, ...]

    @property
    def pointer(self) -> tuple[str, ...]:
        return "hooks", self.event

    def programs(self, document: Document) -> list[str]:
        return [shlex.split(hook["command"])[0] for _, _, hook in self._own(document)]

    def is_in(self, document: Document) -> bool:
        return any(self._own(document))

    def install(self, document: Document, kept: Mapping[str, str]) -> None:
        command = shlex.join([*self.program, "hook", "claude"])
        groups = container(document, self.pointer, list)
        present = [(groups[at].get("matcher"), hook["command"]) for at, _, hook in self._own(document)]
        if present == [(self.matcher, command)]:
            return
        self.uninstall(document, kept)
        hooks = {"hooks": [{"type": "command", "command": command, "timeout": HOOK_TIMEOUT_S}]}
        group = {"matcher": self.matcher, **hooks} if self.matcher else hooks
        document.add((*self.pointer, len(container(document, self.pointer, list))), group)

    def uninstall(self, document: Document, kept: Mapping[str, str]) -> None:
        for at, place, _ in reversed(list(self._own(document))):
            is_alone = len(container(document, self.pointer, list)[at]["hooks"]) == 1
            document.remove((*self.pointer, at) if is_alone else (*self.pointer, at, "hooks", place), kept)

    def _own(self, document: Document) -> Iterator[tuple[int, int, dict[str, Any]]]:
        for at, group in enumerate(container(document, self.pointer, list)):
            hooks = group.get("hooks") if isinstance(group, dict) else None
            for place, hook in enumerate(hooks if isinstance(hooks, list) else ()):
                if isinstance(hook, dict) and _is_own_hook(str(hook.get("command"))):
                    yield at, place, hook


@dataclass(frozen=True)
class ServerEntry:
    """Remit's MCP server. One that a person wrote to run Remit from the `PATH` is theirs, and stays."""

    pointer: tuple[str]
    program: tuple[str, ...]
    extra: Mapping[str, Any]

    def programs(self, document: Document) -> list[str]:
        return [str(self._server(document)["command"])] if self.is_in(document) else []

    def is_in(self, document: Document) -> bool:
        server = self._server(document)
        command, args = server.get("command"), server.get("args")
        return isinstance(command, str) and isinstance(args, list) and "mcp" in args and NAME in f"{command}{args}"

    def install(self, document: Document, kept: Mapping[str, str]) -> None:
        before = self._server(document)
        if NAME in container(document, self.pointer, dict) and not self.is_in(document):
            raise Unreadable(f"it has another MCP server named `{NAME}`")
        wanted = before | {"command": self.program[0], "args": [*self.program[1:], "mcp"]} | dict(self.extra)
        if "env" in self.extra:
            wanted["env"] = container(document, (*self.pointer, NAME, "env"), dict) | self.extra["env"]
        if wanted != before and (not before or self._is_own(document)):
            self.uninstall(document, kept)
            document.add((*self.pointer, NAME), wanted)

    def uninstall(self, document: Document, kept: Mapping[str, str]) -> None:
        if self._is_own(document):
            document.remove((*self.pointer, NAME), kept)

    def _server(self, document: Document) -> dict[str, Any]:
        return container(document, (*self.pointer, NAME), dict)

    def _is_own(self, document: Document) -> bool:
        return any(
            os.path.isabs(name) and _runs(name, self._server(document)["args"], "mcp")
            for name in self.programs(document)
        )


@dataclass(frozen=True)
class ApprovalEntry:
    """Approves Remit's server in `.mcp.json`, about which Claude Code would ask. It grants no tool a permission."""

    pointer: tuple[str, ...] = ("enabledMcpjsonServers",)

    def programs(self, document: Document) -> list[str]:
        return []

    def is_in(self, document: Document) -> bool:
        return NAME in container(document, self.pointer, list)

    def install(self, document: Document, kept: Mapping[str, str]) -> None:
        if not self.is_in(document):
            document.add((*self.pointer, len(container(document, self.pointer, list))), NAME)

    def uninstall(self, document: Document, kept: Mapping[str, str]) -> None:
        if self.is_in(document):
            document.remove((*self.pointer, container(document, self.pointer, list).index(NAME)), kept)


Entry = HookEntry | ServerEntry | ApprovalEntry
"""Each stands in the container at its `pointer`. `programs` gives the program that each of its instances runs."""


def _is_own_hook(command: str) -> bool:
    """Whether `install` wrote this hook. A command that a person has built around Remit's is theirs."""
    try:
        program, *rest = shlex.split(command)
    except ValueError:
        return False
    return _runs(program, rest, "hook", "claude")


def _runs(program: str, args: list[str], *command: str) -> bool:
    return args == [*(() if os.path.basename(program) == NAME else AS_MODULE), *command]
