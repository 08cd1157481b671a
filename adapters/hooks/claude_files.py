"""What Claude Code's own files add to an event. Any of them may be missing."""

import json
import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from remit.adapters.git.places import GitPlaces
from remit.adapters.hooks.payload import Payload, text_in
from remit.domain.delegation.read_only import is_read_only_kind
from remit.domain.limits import MAX_TEXT_BYTES


def spawning_call(payload: Payload) -> str | None:
    """The id of the call that spawned a sub-agent. Only its stop names its transcript, beside which that is kept."""
    usual = f"{(payload.transcript_path or '').removesuffix('.jsonl')}/subagents/agent-{payload.agent_id}.jsonl"
    file = os.path.expanduser(f"{(payload.agent_transcript_path or usual).removesuffix('.jsonl')}.meta.json")
    with suppress(OSError, ValueError):
        if os.path.isfile(file):
            with open(file, "rb") as meta:
                return text_in(json.loads(meta.read(MAX_TEXT_BYTES)), "toolUseId")
    return None


def is_read_only(kind: str, cwd: str, edit_tools: Collection[str]) -> bool:
    """Whether this kind of sub-agent has no tool that edits. The project's definition outranks the user's."""
    root = checkout.root if (checkout := GitPlaces(host="").locate(cwd)) else cwd
    user = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    for file in (*Path(root, ".claude/agents").rglob("*.md"), *(user / "agents").rglob("*.md")):
        fields = _front_matter(file)
        if fields.get("name") == re.findall(r"[\w*-]+", kind):
            tools, denied = fields.get("tools") or ["*"], set(fields.get("disallowedTools", ()))
            return not ({"Edit", "Write"} if "*" in tools else set(tools) & set(edit_tools)) - denied
    return is_read_only_kind(kind)


def _front_matter(file: Path) -> dict[str, list[str]]:
    """The words under each top-level key, which reads a list alike in all of YAML's spellings."""
    try:
        lines = file.read_text(encoding="utf-8-sig", errors="replace").strip().splitlines() if file.is_file() else []
    except OSError:
        return {}
    fields: dict[str, list[str]] = {}
    words: list[str] = []
    for line in lines[1:] if lines and lines[0].strip() == "---" else ():
        if line.strip() == "---":
            break
        if key := re.match(r"(\w+):", line):
            words = fields.setdefault(key[1], [])
        words += (
            word for word in re.findall(r"[\w*-]+", line[key.end() if key else 0 :].partition("#")[0]) if word != "-"
        )
    return fields
