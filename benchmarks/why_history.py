"""A repository in which agents and a person take turns, with the true author of every line kept beside it.

The agents' edits reach Remit as their programs' hook events, and all else is real git.
"""

import json
import os
import subprocess
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from remit.adapters.hooks.handling import handle
from remit.adapters.hooks.received import Received
from remit.domain.sessions.agents import top_level


class Line(NamedTuple):
    text: str
    author: str | None
    """An agent's name, or None for the person."""


def joined(lines: list[Line]) -> str:
    return "".join(f"{line.text}\n" for line in lines)


def rewritten(lines: list[Line], start: int, end: int, texts: list[str], author: str | None) -> list[Line]:
    """Put texts in place of some lines. Those at either end that come out just as they were have not been changed."""
    old, new = lines[start:end], [Line(text, author) for text in texts]
    head = tail = 0
    while head < min(len(old), len(new)) and old[head].text == texts[head]:
        head += 1
    while head + tail < min(len(old), len(new)) and old[-1 - tail].text == texts[-1 - tail]:
        tail += 1
    return [*lines[: start + head], *new[head : len(new) - tail], *lines[end - tail :]]


@dataclass
class Worktree:
    root: Path
    files: dict[str, list[Line]] = field(default_factory=dict)

    def git(self, *arguments: str) -> str:
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
        done = subprocess.run(["git", *identity, *arguments], cwd=self.root, capture_output=True, text=True, check=True)
        return done.stdout.strip()

    def save(self, path: str, lines: list[Line]) -> None:
        self.files[path] = lines
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(joined(lines))

    def commit(self, *flags: str) -> None:
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", f"Step {next(_STEPS)}", *flags)


_STEPS = count(1)


@dataclass(frozen=True)
class ScriptedAgent:
    program: str
    session: str

    @property
    def name(self) -> str:
        return top_level(self.program, self.session, None, None).name

    def replace(
        self, tree: Worktree, path: str, start: int, end: int, texts: list[str], *, whole: bool = False
    ) -> None:
        """Put lines in place of others, with the tool that this program has for it."""
        old, file = tree.files.get(path), str(tree.root / path)
        before = old or []
        after = rewritten(before, start, end, texts, self.name)
        if self.program == "codex":
            given, said = {"command": _patch(path, old, start, end, texts)}, "Exit code: 0\nSuccess."
            tool, event = "apply_patch", "PostToolUse"
        else:
            whole = whole or not before
            given = {"file_path": file} | ({"content": joined(after)} if whole else _strings(before, after, start, end))
            if self.program == "claude":
                tool, event, said = "Write" if whole else "Edit", "PostToolUse", {"originalFile": joined(before)}
            else:
                tool, event = "write_file" if whole else "replace", "AfterTool"
                said = {"returnDisplay": {"originalContent": joined(before), "newContent": joined(after)}}
        tree.save(path, after)
        sent = {"hook_event_name": event, "session_id": self.session, "cwd": str(tree.root), "tool_name": tool}
        sent |= {"tool_input": given, "tool_response": said}
        handle(Received(self.program, json.dumps(sent).encode(), os.getpid()), lambda answer: None, lambda: True)


def _strings(before: list[Line], after: list[Line], start: int, end: int) -> dict[str, str]:
    """Take in neighbours until the old string is unique, as the tools demand."""
    text, above, below = joined(before), 0, 0
    while text.count(old := joined(before[max(0, start - above) : end + below])) != 1 or not old:
        above, below = (above + 1, below) if above <= below else (above, below + 1)
    new_end = end + below + len(after) - len(before)
    return {"old_string": old, "new_string": joined(after[max(0, start - above) : new_end])}


def _patch(path: str, old: list[Line] | None, start: int, end: int, texts: list[str]) -> str:
    added = [f"+{text}" for text in texts]
    if old is None:
        return "\n".join(["*** Begin Patch", f"*** Add File: {path}", *added, "*** End Patch"])
    above, below = ([f" {line.text}" for line in part] for part in (old[max(0, start - 3) : start], old[end : end + 3]))
    hunk = [*above, *(f"-{line.text}" for line in old[start:end]), *added, *below]
    return "\n".join(["*** Begin Patch", f"*** Update File: {path}", "@@", *hunk, "*** End Patch"])
