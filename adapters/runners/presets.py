"""Working specs for the agent programs that Remit knows. Each leaves the program's own sandbox on."""

import json
import sys

import tomlkit

from remit.domain.runners.spec import Spec

# Through its interpreter, since `remit` need not be on an agent's PATH. In a mission, PYTHONPATH names the worktree.
_SERVER = ["-E", "-P", "-m", "remit.adapters.main", "mcp"]
_SERVER_NEEDS = ["REMIT_RUN", "REMIT_AGENT", "REMIT_HOME", "REMIT_HOST", "REMIT_DATABASE_URL", "REMIT_TREES"]


def preset_text(kind: str, name: str, brain: str, gate: str | None) -> str:
    defaults = Spec(name, ())
    description, command, ask = _claude(gate) if kind == "claude" else _codex(defaults.timeout_s)
    document = tomlkit.document()
    document.add(tomlkit.comment(f"After a change to this file, run `remit runner trust {name}`."))
    document.update(name=name, description=description, capability=str(defaults.capability), output=kind)
    document.update(brains=[brain], timeout_s=int(defaults.timeout_s), retries=defaults.retries)
    document.update(max_cost_usd=defaults.max_cost_usd, command=_lines(command), ask=_lines(ask))
    return document.as_string()


def _claude(gate: str | None) -> tuple[str, list[str], list[str]]:
    call = ["claude", "-p", "--output-format", "json", "--max-budget-usd", "{budget_usd}"]
    sandbox = {"enabled": True, "autoAllowBashIfSandboxed": True, "allowUnsandboxedCommands": False}
    servers = {"mcpServers": {"remit": {"command": sys.executable, "args": _SERVER}}}
    command = [
        *call,
        *("--permission-mode", "acceptEdits"),
        *("--settings", json.dumps({"sandbox": sandbox})),
        *("--mcp-config", json.dumps(servers)),
        *("--allowedTools", "mcp__remit", *([f"Bash({gate}:*)"] if gate else [])),
    ]
    return "Claude Code, headless", command, [*call, "--strict-mcp-config", "--tools", ""]


def _codex(timeout_s: float) -> tuple[str, list[str], list[str]]:
    """Describe Codex, which gives an MCP server only the variables that are named, and one minute for a tool."""
    server = {"command": sys.executable, "args": _SERVER, "env_vars": _SERVER_NEEDS, "tool_timeout_sec": timeout_s}
    settings = [
        part for key, value in server.items() for part in ("-c", f"mcp_servers.remit.{key}={json.dumps(value)}")
    ]
    call = ["codex", "exec", "--json", "-s"]
    return "Codex, headless", [*call, "workspace-write", *settings, "-"], [*call, "read-only", "-"]


def _lines(arguments: list[str]) -> object:
    lines = tomlkit.array()
    lines.extend(
        tomlkit.string(each, literal='"' in each and "'" not in each and each.isprintable()) for each in arguments
    )
    return lines.multiline(True)
