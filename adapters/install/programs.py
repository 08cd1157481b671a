"""The agent programs, where each keeps its settings, and what Remit adds there."""

import os
import shutil
import sys
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from remit.adapters.hooks.subscriptions import SUBSCRIPTIONS
from remit.adapters.install.entries import (
    APPROVAL,
    AS_MODULE,
    NAME,
    Entry,
    HookEntry,
    ItemEntry,
    ServerEntry,
    SettingEntry,
)
from remit.adapters.mcp.reading_tools import READING_TOOLS
from remit.domain.checkouts import Checkout

HOOK_TIMEOUT_S = 10
CODEX_SESSION_END_TIMEOUT_S = 3
"""Codex allows no more, and warns of a hook that asks for it."""
SHELL_EDITS = SettingEntry("bashEditDiffEnabled", True)
"""Has Claude Code tell a hook which files changed as a shell command ran. It is ignored in a worktree's settings."""


class Program(StrEnum):
    CLAUDE = "claude"
    CODEX = "codex"
    CURSOR = "cursor"
    GEMINI = "gemini"
    OPENCODE = "opencode"

    @property
    def has_project_settings(self) -> bool:
        """Whether a project can have its own settings. Codex ignores those until the user trusts the project."""
        return self is not Program.CODEX

    @property
    def folder(self) -> Path:
        """Where it keeps the user's settings."""
        variable, default, inside = {
            Program.CLAUDE: ("CLAUDE_CONFIG_DIR", "~/.claude", ""),
            Program.CODEX: ("CODEX_HOME", "~/.codex", ""),
            Program.CURSOR: ("HOME", "~", ".cursor"),
            Program.GEMINI: ("GEMINI_CLI_HOME", "~", ".gemini"),
            Program.OPENCODE: ("XDG_CONFIG_HOME", "~/.config", "opencode"),
        }[self]
        return Path(os.environ.get(variable) or default, inside).expanduser().absolute()

    @property
    def is_found(self) -> bool:
        """Whether the user has it. One that came with a desktop application or an editor is on no `PATH`."""
        commands = (self, "cursor-agent") if self is Program.CURSOR else (self,)
        return self.folder.is_dir() or any(map(shutil.which, commands))


@dataclass(frozen=True)
class Place:
    file: Path
    entries: tuple[Entry, ...]


def places(program: Program, checkout: Checkout | None) -> list[Place]:
    """List the settings files of a worktree or, with none, of this user."""
    root = Path(checkout.root) if checkout and program.has_project_settings else None
    folder = root / f".{program}" if root else program.folder
    match program:
        case Program.CLAUDE:
            return _claude(root)
        case Program.CODEX:
            # By name, since the URL may hold a password.
            passed = [name for name in ("REMIT_DATABASE_URL", "REMIT_HOST") if os.environ.get(name)]
            server = _server("mcp_servers", {"env_vars": passed} if passed else {})
            return [Place(folder / "hooks.json", hooks_of(program)), Place(folder / "config.toml", (server,))]
        case Program.CURSOR:
            hooks: tuple[Entry, ...] = (SettingEntry("version", 1, needed_by="hooks"), *hooks_of(program))
            return [Place(folder / "hooks.json", hooks), Place(folder / "mcp.json", (_server("mcpServers", {}),))]
        case Program.GEMINI:
            return [Place(folder / "settings.json", (*hooks_of(program), _server("mcpServers", {})))]
        case Program.OPENCODE:
            files = [(root or folder) / name for name in ("opencode.json", "opencode.jsonc")]
            server = ServerEntry(("mcp",), own_command(), {"type": "local"}, is_one_list=True)
            return [Place(next(filter(Path.exists, files), files[0]), (server,))]


def hooks_of(program: Program) -> tuple[HookEntry, ...]:
    def timeout(event: str) -> int:
        if (program, event) == (Program.CODEX, "SessionEnd"):
            return CODEX_SESSION_END_TIMEOUT_S
        return HOOK_TIMEOUT_S * (1000 if program is Program.GEMINI else 1)  # Gemini counts milliseconds.

    return tuple(
        HookEntry(event, matcher, own_command(), program.value, timeout(event), is_flat=program is Program.CURSOR)
        for event, matcher in SUBSCRIPTIONS[program].matchers.items()
    )


def own_command() -> tuple[str, ...]:
    """Name Remit by its absolute path, since an agent program that was started from a dock has another `PATH`."""
    for path in (Path(sys.argv[0]).absolute(), Path(sys.executable).with_name(NAME)):
        if path.name == NAME and path.is_file() and os.access(path, os.X_OK):
            return (os.path.normpath(path),)
    return sys.executable, *AS_MODULE


def _server(key: str, extra: dict[str, Any]) -> ServerEntry:
    """For the programs that, unlike Claude Code and OpenCode, do not hand a server the shell's whole environment."""
    home = os.environ.get("REMIT_HOME")
    variables = {"env": {"REMIT_HOME": str(Path(home).expanduser().absolute())}} if home else {}
    return ServerEntry((key,), own_command(), variables | extra)


def _claude(root: Path | None) -> list[Place]:
    folder, server = Program.CLAUDE.folder, (ServerEntry(("mcpServers",), own_command(), {}),)
    settings: tuple[Entry, ...] = (
        *hooks_of(Program.CLAUDE),
        *(ItemEntry(("permissions", "allow"), f"mcp__{NAME}__{tool}") for tool in READING_TOOLS),
    )
    if root:
        return [Place(root / ".claude/settings.local.json", (*settings, APPROVAL)), Place(root / ".mcp.json", server)]
    holder = folder if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
    return [Place(folder / "settings.json", (*settings, SHELL_EDITS)), Place(holder / ".claude.json", server)]
