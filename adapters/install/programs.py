"""The agent programs, where each keeps its settings, and what Remit adds there."""

import os
import sys
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from remit.adapters.hooks.subscriptions import CLAUDE
from remit.adapters.install.entries import AS_MODULE, NAME, ApprovalEntry, Entry, HookEntry, ServerEntry
from remit.domain.checkouts import Checkout


class Program(StrEnum):
    CLAUDE = "claude"
    CODEX = "codex"
    CURSOR = "cursor"
    GEMINI = "gemini"

    @property
    def has_project_settings(self) -> bool:
        """Whether a project can have its own settings. Codex ignores those until the user trusts the project."""
        return self is not Program.CODEX


@dataclass(frozen=True)
class Place:
    file: Path
    entries: tuple[Entry, ...]


def places(program: Program, checkout: Checkout | None) -> list[Place]:
    """List the settings files of a worktree or, with none, of this user."""
    remit, root = own_command(), Path(checkout.root) if checkout else None
    if program is Program.CLAUDE:
        return _claude(root, remit)
    # Unlike Claude Code, these do not hand a server the shell's whole environment.
    home = os.environ.get("REMIT_HOME")
    extra: dict[str, Any] = {"env": {"REMIT_HOME": str(Path(home).expanduser().absolute())}} if home else {}
    if program is Program.CODEX:
        if passed := [name for name in ("REMIT_DATABASE_URL", "REMIT_HOST") if os.environ.get(name)]:
            extra["env_vars"] = passed  # By name, since the URL may hold a password.
        file = Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser().absolute() / "config.toml"
        return [Place(file, (ServerEntry(("mcp_servers",), remit, extra),))]
    name = ".cursor/mcp.json" if program is Program.CURSOR else ".gemini/settings.json"
    return [Place((root or Path.home()) / name, (ServerEntry(("mcpServers",), remit, extra),))]


def own_command() -> tuple[str, ...]:
    """Name Remit by its absolute path, since an agent program that was started from a dock has another `PATH`."""
    for path in (Path(sys.argv[0]).absolute(), Path(sys.executable).with_name(NAME)):
        if path.name == NAME and path.is_file() and os.access(path, os.X_OK):
            return (os.path.normpath(path),)
    return sys.executable, *AS_MODULE


def _claude(root: Path | None, remit: tuple[str, ...]) -> list[Place]:
    hooks = tuple(HookEntry(event, matcher, remit) for event, matcher in CLAUDE.matchers.items())
    server = (ServerEntry(("mcpServers",), remit, {}),)
    if root:
        return [
            Place(root / ".claude/settings.local.json", (*hooks, ApprovalEntry())),
            Place(root / ".mcp.json", server),
        ]
    moved = os.environ.get("CLAUDE_CONFIG_DIR")
    folder = Path(moved or "~/.claude").expanduser().absolute()
    return [Place(folder / "settings.json", hooks), Place((folder if moved else Path.home()) / ".claude.json", server)]
