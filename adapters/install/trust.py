"""Whether a program will run what `install` wrote. Trust is the user's to give, so this only reads."""

import json
import os
import re
from hashlib import sha256
from pathlib import Path
from typing import Any

from remit.adapters.install.entries import FoundHook
from remit.adapters.install.files import SettingsFile, refusing_unreadable
from remit.adapters.install.programs import CODEX_SESSION_END_TIMEOUT_S, Program, hooks_of
from remit.domain.values import Value

_CODEX_DEFAULT_TIMEOUT_S = 600


class Distrust(Value, frozen=True):
    detail: str
    next_move: str
    is_certain: bool = True


def distrust(program: Program, folder: str | None) -> Distrust | None:
    """What stands between a program's settings and their taking effect in a folder or, with none, in any."""
    if program is Program.CODEX and (events := _untrusted_by_codex()):
        detail = f"Codex skips Remit's hooks until you trust them as they are now: {', '.join(events)}."
        return Distrust(detail, "Start `codex`, type `/hooks`, and trust Remit's hooks.")
    if program is Program.GEMINI and not _is_trusted_by_gemini(folder or "/"):
        detail = f"Gemini CLI runs no hooks or MCP servers in {folder or 'a folder'} until you trust it."
        next_move = "Start `gemini` there and trust the folder as it asks, or type `/permissions trust`."
        return Distrust(detail, next_move, is_certain=folder is not None)
    return None


def setting(file: Path, *pointer: str) -> Any:
    """A value in a program's settings, or None."""
    with refusing_unreadable(file):
        found: Any = SettingsFile(file).document.value
    for name in pointer:
        found = found.get(name) if isinstance(found, dict) else None
    return found


def _untrusted_by_codex() -> list[str]:
    folder = Program.CODEX.folder
    file = (folder.resolve() if os.environ.get("CODEX_HOME") else folder) / "hooks.json"
    states = setting(folder / "config.toml", "hooks", "state")

    def is_trusted(event: str, own: FoundHook) -> bool:
        label = re.sub(r"\B(?=[A-Z])", "_", event).lower()
        state = states.get(f"{file}:{label}:{own.group_at[-1]}:{own.at[-1]}") if isinstance(states, dict) else None
        if not isinstance(state, dict) or state.get("enabled") is False:
            return False
        return bool(state.get("trusted_hash") == _codex_hash(label, own))

    with refusing_unreadable(file):
        document = SettingsFile(file).document
        found = [(entry.event, own) for entry in hooks_of(Program.CODEX) for own in entry.find(document)]
    return [event for event, own in found if not is_trusted(event, own)]


def _codex_hash(label: str, own: FoundHook) -> str:
    """Codex digests a hook with its event and matcher, and with its defaults filled in."""
    hook = {"async": False, "timeout": _CODEX_DEFAULT_TIMEOUT_S} | own.hook
    if label == "session_end" and isinstance(timeout := own.hook.get("timeout", 1), int):
        hook["timeout"] = min(timeout, CODEX_SESSION_END_TIMEOUT_S)
    matcher = {"matcher": own.group["matcher"]} if own.group.get("matcher") else {}
    identity = {"event_name": label, "hooks": [hook], **matcher}
    text = json.dumps(identity, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    return f"sha256:{sha256(text.encode(errors='replace')).hexdigest()}"


def _is_trusted_by_gemini(folder: str) -> bool:
    """Of the rules that cover the folder, the one with the longest path decides."""
    if os.environ.get("GEMINI_RESTRICTED_MODE") == "true":
        return False
    if (forced := os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")) in ("true", "false"):
        return forced == "true"
    home = Program.GEMINI.folder
    if setting(home / "settings.json", "security", "folderTrust", "enabled") is False:
        return True
    rules = setting(Path(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or home / "trustedFolders.json"))

    def covers(path: str) -> bool:
        trusted = Path(path).parent if rules[path] == "TRUST_PARENT" else Path(path)
        return Path(folder).resolve().is_relative_to(trusted.resolve())

    return rules.get(max(filter(covers, rules), key=len, default=None)) in ("TRUST_FOLDER", "TRUST_PARENT")
