"""Working specs for the agent programs that Remit knows. Each runs its commands in the program's own sandbox."""

import json
import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import tomlkit

from remit.domain.runners.spec import Format, Spec

# Through its interpreter, since `remit` need not be on an agent's PATH. In a mission, PYTHONPATH names the worktree.
SERVER = {"command": sys.executable, "args": ["-E", "-P", "-m", "remit.adapters.main", "mcp"]}

_CLAUDE_SANDBOX = {
    "enabled": True,
    "autoAllowBashIfSandboxed": True,
    "allowUnsandboxedCommands": False,
    "failIfUnavailable": True,  # Or it would only warn, and run without.
}
_CLAUDE_STREAM = ("stream-json", "--verbose")
"""With `json` it prints nothing until it ends, so there would be no log to follow."""
_CODEX_SERVER = "mcp_servers.remit"
_CODEX_SETTINGS = {
    # A login shell resets PATH, and so loses the project's Python environment.
    "allow_login_shell": "false",
    # A server gets only the variables that are named, and the peers that it starts need their keys.
    f"{_CODEX_SERVER}.env_vars": "{variable_names}",
    # Or the first steps would go ahead without it.
    f"{_CODEX_SERVER}.required": "true",
    f"{_CODEX_SERVER}.startup_timeout_sec": "60",
    # The peers' tools are open-world, which `codex exec` refuses unless they are approved.
    f"{_CODEX_SERVER}.default_tools_approval_mode": '"approve"',
}
_FIRST_RELEASES_VARIABLES = f"{_CODEX_SERVER}.env_vars=" + json.dumps(
    ["REMIT_RUN", "REMIT_AGENT", "REMIT_HOME", "REMIT_HOST", "REMIT_DATABASE_URL", "REMIT_TREES"]
)
OUTDATED = {
    Format.CLAUDE: "runs with no sandbox where bubblewrap or socat is missing",
    Format.CODEX: "cannot hand off, and its shell loses the project's Python environment",
}
"""What is wrong with a preset that `updated_command` would change."""


def preset_text(kind: str, name: str, brain: str, gate: str | None) -> str:
    defaults = Spec(name, ())
    presets = {Format.CLAUDE: _claude(gate), Format.CODEX: _codex(defaults.timeout_s), Format.GEMINI: _gemini()}
    description, command, ask = presets[Format(kind)]
    document = tomlkit.document()
    document.add(tomlkit.comment(f"After a change to this file, run `remit runner trust {name}`."))
    document.update(name=name, description=description, capability=str(defaults.capability), output=kind)
    document.update(brains=[brain], timeout_s=int(defaults.timeout_s), retries=defaults.retries)
    document.update(max_cost_usd=defaults.max_cost_usd, command=_lines(command), ask=_lines(ask))
    return document.as_string()


def updated_command(spec: Spec) -> list[str]:
    """Give a preset's command what an earlier Remit left out of it. All that the owner has changed in it stays."""
    command = list(spec.command)
    if spec.output is Format.CLAUDE and (found := claude_sandbox(command)):
        at, settings = found
        if "failIfUnavailable" not in settings["sandbox"]:
            command[at] = json.dumps(settings | {"sandbox": settings["sandbox"] | {"failIfUnavailable": True}})
            if (flag := ("--output-format", "json")) in (pairs := list(pairwise(command))):
                at = pairs.index(flag) + 1
                command[at : at + 1] = _CLAUDE_STREAM
    elif spec.output is Format.CODEX and (given := _codex_keys(command)).keys() >= {f"{_CODEX_SERVER}.command"}:
        if _FIRST_RELEASES_VARIABLES in command:
            at = command.index(_FIRST_RELEASES_VARIABLES)
            del command[at - 1 : at + 1]
            given = _codex_keys(command)
        at = given[f"{_CODEX_SERVER}.command"] + 1
        command[at:at] = _codex_flags({key: value for key, value in _CODEX_SETTINGS.items() if key not in given})
    return command


def with_command(text: str, command: list[str]) -> str:
    """Replace the command in a spec's text, and keep the rest as it is."""
    document = tomlkit.parse(text)
    document["command"] = _lines(command)
    return document.as_string()


def claude_sandbox(command: Sequence[str]) -> tuple[int, dict[str, Any]] | None:
    """Find the `--settings` that turn Claude Code's sandbox on: their place in the command, and what they say."""
    try:
        settings = json.loads(command[at := command.index("--settings") + 1])
        return (at, settings) if settings["sandbox"]["enabled"] else None
    except (ValueError, LookupError, TypeError):
        return None


def _claude(gate: str | None) -> tuple[str, list[str], list[str]]:
    call, budget = ["claude", "-p", "--output-format"], ["--max-budget-usd", "{budget_usd}"]
    command = [
        *(*call, *_CLAUDE_STREAM, *budget),
        *("--permission-mode", "acceptEdits"),
        *("--settings", json.dumps({"sandbox": _CLAUDE_SANDBOX})),
        *("--mcp-config", json.dumps({"mcpServers": {"remit": SERVER}})),
        *("--allowedTools", "mcp__remit", *([f"Bash({gate}:*)"] if gate else [])),
    ]
    return "Claude Code, headless", command, [*call, "json", *budget, "--strict-mcp-config", "--tools", ""]


def _codex(timeout_s: float) -> tuple[str, list[str], list[str]]:
    server = {**SERVER, "tool_timeout_sec": timeout_s}
    flags = _codex_flags({f"{_CODEX_SERVER}.{key}": json.dumps(value) for key, value in server.items()})
    call = ["codex", "exec", "--json", "-s"]
    command = [*call, "workspace-write", *flags, *_codex_flags(_CODEX_SETTINGS), "-"]
    return "Codex, headless", command, [*call, "read-only", "-"]


def _codex_flags(settings: dict[str, str]) -> list[str]:
    return [word for key, value in settings.items() for word in ("-c", f"{key}={value}")]


def _codex_keys(command: Sequence[str]) -> dict[str, int]:
    """Map each setting that a command gives Codex to its place in the command."""
    return {word.partition("=")[0]: at for at, word in enumerate(command) if command[at - 1] in ("-c", "--config")}


def _gemini() -> tuple[str, list[str], list[str]]:
    """Describe Gemini CLI, which will not start in a folder that is not trusted, as each new worktree is not."""
    call = ["gemini", "-o", "json", "--skip-trust", "--extensions", "none", "--allowed-mcp-server-names"]
    command = [*call, "remit", "--approval-mode", "auto_edit", "--policy", "{gemini_home}/policies"]
    return "Gemini CLI, headless", command, [*call, "none", "--approval-mode", "default"]


def _lines(arguments: list[str]) -> object:
    lines = tomlkit.array()
    lines.extend(
        tomlkit.string(each, literal='"' in each and "'" not in each and each.isprintable()) for each in arguments
    )
    return lines.multiline(True)
