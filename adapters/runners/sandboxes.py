"""Telling whether the sandbox that a runner's command asks for can start, and whether it would hold."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from remit.adapters import jsonc
from remit.adapters.git.unreviewed_files import unreviewed_files
from remit.adapters.runners.presets import claude_sandbox
from remit.domain.limits import clip
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.events import OutageKind, Runner
from remit.domain.runners.spec import uses
from remit.service.ports.runners import RunnerFault

_PACKAGES = {"bwrap": "bubblewrap", "socat": "socat"}
_TRIAL = ("--unshare-net", "--unshare-pid", "--ro-bind", "/", "/", "--dev", "/dev")
_TRIAL_LIMIT_S = 10
_GEMINIS_SETTINGS = ".gemini/settings.json"
_FRONT_MATTER = re.compile(r"\s*---.*?(?:^---[ \t]*$|\Z)", re.DOTALL | re.MULTILINE)
_GRANTING_KEY = re.compile(r"""\b(?:hooks|mcpServers|mcp_servers|permissionMode|allowed-tools)["']?\s*:""")


def require_sandbox(runner: Runner, folder: str, path: str) -> None:
    """Refuse, before anything is spent, a call whose sandbox cannot start or could be undone by the folder's files."""
    if fault := sandbox_fault(runner, path):
        raise Refusal(Code.RUNNER_UNAVAILABLE, fault.message, fault.next_move, outage=OutageKind.SANDBOX)
    unreviewed = unreviewed_files(folder, _project_settings(runner.spec.command))
    if files := ", ".join(path for path in unreviewed if _holds_settings(Path(folder, path))):
        raise Refusal(
            Code.UNTRUSTED_RUNNER,
            f"{runner.name} was not started. Its worktree has settings that are not yours, and they could open its "
            f"sandbox or run commands outside it: {clip(files, 300)}.",
            "Read them. Then copy them to your own checkout, or take the change back on the mission's branch.",
        )
    if uses(runner.spec.command, "gemini_home") and _turns_geminis_off(Path(folder, _GEMINIS_SETTINGS)):
        raise Refusal(
            Code.UNTRUSTED_RUNNER,
            f"{runner.name} works only in its sandbox, which the repository's {_GEMINIS_SETTINGS} turns off.",
            "Remove `security.toolSandboxing` from that file, or set it to true.",
        )


def sandbox_fault(runner: Runner, path: str | None = None) -> RunnerFault | None:
    """Say why the sandbox cannot start. Codex brings a spare bubblewrap, and on macOS all three use Seatbelt."""
    command = runner.spec.command
    claudes = claude_sandbox(command)
    needed = ("bwrap", "socat") if claudes else ("bwrap",) if uses(command, "gemini_home") else ()
    if sys.platform != "linux" or not (needed or _is_codexs(command)):
        return None
    path = path or os.pathsep.join(filter(None, (os.environ.get("PATH", os.defpath), runner.search_path)))
    found = {program: shutil.which(program, path=path) for program in ("bwrap", *needed)}
    lead = f"{runner.name} works only in its sandbox, which"
    if missing := [_PACKAGES[program] for program in needed if not found[program]]:
        return RunnerFault(
            f"{lead} cannot start without {' and '.join(missing)}.",
            f"Install what is missing, as with `apt install {' '.join(missing)}`.",
        )
    # A container may forbid a new /proc, so it is asked only of a sandbox that is known to need one.
    needs_proc = needed and not (claudes and claudes[1]["sandbox"].get("enableWeakerNestedSandbox"))
    proc = ("--proc", "/proc") if needs_proc else ()
    if found["bwrap"] and (said := _failure_of([found["bwrap"], *_TRIAL, *proc, "/bin/sh", "-c", ":"])):
        return RunnerFault(
            f"{lead} cannot start here. bubblewrap says: {clip(said, 300).removesuffix('.')}.",
            "Let bubblewrap make namespaces, which a container or an AppArmor profile may forbid.",
        )
    return None


def _project_settings(command: Sequence[str]) -> tuple[str, ...]:
    """Name the files from which a sandboxed program takes a project's permissions, hooks and servers."""
    if claude_sandbox(command):
        prompts = (".claude/agents/**/*.md", ".claude/commands/**/*.md", ".claude/skills/*/SKILL.md")
        return (".claude/settings.json", ".claude/settings.local.json", ".mcp.json", *prompts)
    if uses(command, "gemini_home"):
        return (_GEMINIS_SETTINGS, ".gemini/.env", ".gemini/policies/*", ".gemini/agents/*.md")
    if _is_codexs(command):
        return (".codex/config.toml", ".codex/hooks.json", ".codex/rules/*", ".codex/agents/**/*.toml")
    return ()


def _holds_settings(file: Path) -> bool:
    """A skill, a command or a sub-agent is only a prompt, unless its front matter runs or permits something."""
    if file.suffix != ".md":
        return True
    front_matter = _FRONT_MATTER.match(file.read_text("utf-8-sig", "replace"))
    return bool(front_matter and _GRANTING_KEY.search(front_matter[0]))


def _is_codexs(command: Sequence[str]) -> bool:
    return "workspace-write" in command


def _turns_geminis_off(file: Path) -> bool:
    """Whether a project's settings undo the sandbox. They outrank the preset's, which allows every shell command."""
    try:
        security = {**jsonc.parse(file.read_text("utf-8-sig", "replace")).value}.get("security", {})
    except (OSError, ValueError, TypeError):  # There is none, or Gemini CLI refuses it itself.
        return False
    return not isinstance(security, dict) or security.get("toolSandboxing", True) is not True


def _failure_of(trial: Sequence[str]) -> str | None:
    try:
        tried = subprocess.run(
            trial, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=_TRIAL_LIMIT_S
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return (tried.stderr.strip() or f"exit status {tried.returncode}") if tried.returncode else None
