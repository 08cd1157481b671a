"""What Remit adds to a settings file, and how it knows its own again."""

import os
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from remit.adapters.install.document import Document, Pointer, Unreadable, container

NAME = "remit"
AS_MODULE = ("-m", "remit.adapters.main")


@dataclass(frozen=True)
class FoundHook:
    at: Pointer
    hook: dict[str, Any]
    group_at: Pointer
    group: dict[str, Any]
    """What holds its matcher: in a flat list, the hook itself."""

    @property
    def is_alone(self) -> bool:
        return self.group is self.hook or len(self.group["hooks"]) == 1


@dataclass(frozen=True)
class HookEntry:
    event: str
    matcher: str | None
    program: tuple[str, ...]
    agent_program: str
    timeout: int
    """In that program's unit."""
    is_flat: bool = False
    """The program lists its hooks with no groups around them."""

    @property
    def pointer(self) -> tuple[str, ...]:
        return "hooks", self.event

    def programs(self, document: Document) -> list[str]:
        return [shlex.split(own.hook["command"])[0] for own in self.find(document)]

    def is_in(self, document: Document) -> bool:
        return any(own.group.get("matcher") == self.matcher for own in self.find(document))

    def install(self, document: Document, kept: Mapping[str, str]) -> None:
        """Change as little as possible, since Codex trusts a hook by its text and its place in the list."""
        command, present = shlex.join([*self.program, "hook", self.agent_program]), list(self.find(document))
        if len(present) == 1 and self.is_in(document):
            if present[0].hook["command"] != command:
                document.remove((*present[0].at, "command"), kept)
                document.add((*present[0].at, "command"), command)
            return
        self.uninstall(document, kept)
        hook = {"command": command, "timeout": self.timeout}
        group = hook if self.is_flat else {"hooks": [{"type": "command", **hook}]}
        at: Pointer = (*self.pointer, len(container(document, self.pointer, list)))
        document.add(at, {"matcher": self.matcher, **group} if self.matcher else group)

    def uninstall(self, document: Document, kept: Mapping[str, str]) -> None:
        while own := next(self.find(document), None):
            document.remove(own.group_at if own.is_alone else own.at, kept)

    def find(self, document: Document) -> Iterator[FoundHook]:
        """Those that `install` wrote. A command that a person has built around Remit's is theirs."""
        for index, group in enumerate(container(document, self.pointer, list)):
            at: Pointer = (*self.pointer, index)
            hooks = [group] if self.is_flat else group.get("hooks") if isinstance(group, dict) else None
            for place, hook in enumerate(hooks if isinstance(hooks, list) else ()):
                if isinstance(hook, dict) and _runs(_words(str(hook.get("command"))), "hook", self.agent_program):
                    yield FoundHook(at if self.is_flat else (*at, "hooks", place), hook, at, group)


@dataclass(frozen=True)
class ServerEntry:
    """Remit's MCP server. One that a person wrote to run Remit from the `PATH` is theirs, and stays."""

    pointer: tuple[str]
    program: tuple[str, ...]
    extra: Mapping[str, Any]
    is_one_list: bool = False
    """The program takes a command and its arguments together."""

    def programs(self, document: Document) -> list[str]:
        return self._command(document)[:1] if self.is_in(document) else []

    def is_in(self, document: Document) -> bool:
        words = self._command(document)
        return "mcp" in words[1:] and NAME in "".join(words)

    def install(self, document: Document, kept: Mapping[str, str]) -> None:
        before, words = self._server(document), [*self.program, "mcp"]
        if NAME in container(document, self.pointer, dict) and not self.is_in(document):
            raise Unreadable(f"it has another MCP server named `{NAME}`")
        command = {"command": words} if self.is_one_list else {"command": words[0], "args": words[1:]}
        wanted = before | command | dict(self.extra)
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

    def _command(self, document: Document) -> list[str]:
        command, args = (self._server(document).get(name) for name in ("command", "args"))
        if self.is_one_list:
            return list(map(str, command)) if isinstance(command, list) else []
        return [command, *map(str, args)] if isinstance(command, str) and isinstance(args, list) else []

    def _is_own(self, document: Document) -> bool:
        words = self._command(document)
        return _runs(words, "mcp") and os.path.isabs(words[0])


@dataclass(frozen=True)
class ItemEntry:
    """One item of a list."""

    pointer: tuple[str, ...]
    name: str

    def programs(self, document: Document) -> list[str]:
        return []

    def is_in(self, document: Document) -> bool:
        return self.name in container(document, self.pointer, list)

    def install(self, document: Document, kept: Mapping[str, str]) -> None:
        if not self.is_in(document):
            document.add((*self.pointer, len(container(document, self.pointer, list))), self.name)

    def uninstall(self, document: Document, kept: Mapping[str, str]) -> None:
        if self.is_in(document):
            document.remove((*self.pointer, container(document, self.pointer, list).index(self.name)), kept)


@dataclass(frozen=True)
class SettingEntry:
    """A top-level setting. Any value that the user gives it stays."""

    name: str
    value: object
    needed_by: str | None = None
    """It stays for as long as the file has this other setting."""

    @property
    def pointer(self) -> tuple[str, ...]:
        return (self.name,)

    def programs(self, document: Document) -> list[str]:
        return []

    def is_in(self, document: Document) -> bool:
        return self.name in document.value

    def install(self, document: Document, kept: Mapping[str, str]) -> None:
        if not self.is_in(document):
            document.add(self.pointer, self.value)

    def uninstall(self, document: Document, kept: Mapping[str, str]) -> None:
        if document.value.get(self.name) == self.value and not document.value.get(self.needed_by or ""):
            document.remove(self.pointer, kept)


PlainEntry = ItemEntry | SettingEntry
"""Nothing in one shows who wrote it, so `install` keeps a note of those that it adds."""
Entry = HookEntry | ServerEntry | PlainEntry
"""Each stands in the container at its `pointer`. `programs` gives the program that each of its instances runs."""

APPROVAL = ItemEntry(("enabledMcpjsonServers",), NAME)
"""Approves Remit's server in `.mcp.json`, about which Claude Code would ask. It grants no tool a permission."""


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return []


def _runs(words: list[str], *command: str) -> bool:
    return bool(words) and words[1:] == [*(() if os.path.basename(words[0]) == NAME else AS_MODULE), *command]
