"""Scripted sessions of Claude Code, Codex and Gemini CLI: their hook events, their edits and their transcripts."""

import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from uuid import uuid4

from remit.adapters.hooks.handling import handle
from remit.adapters.hooks.received import Received
from remit.domain.instants import from_epoch

INPUT, CACHED, OUTPUT = 1_000, 300, 100
"""The tokens of each response. The cached ones are among the input."""


def in_process(program: str, event: str) -> None:
    handle(Received(program, event.encode(), os.getpid()), lambda answer: None, lambda: True)


@dataclass(frozen=True)
class Session:
    """Claude Code's. Each edit and each stop follows one response of the model."""

    root: Path
    transcripts: Path
    session: str
    model: str
    deliver: Callable[[str, str], None] = in_process
    clock: Callable[[], float] = time.time
    own: dict[str, str] = field(default_factory=dict)
    program = "claude"
    events = ("UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")

    @property
    def name(self) -> str:
        return "/".join((f"{self.program}-{self.session}", *([self.own["agent_id"]] if self.own else [])))

    def turn(self, prompt: str, *edits: tuple[str, str]) -> None:
        self.prompt(prompt)
        for path, text in edits:
            self.append(path, text)
        self.stop()

    def prompt(self, prompt: str) -> None:
        self.send(self.events[0], prompt=prompt)

    def append(self, path: str, text: str) -> None:
        file = self.root / path
        before = file.read_text()
        tool = self._editing(path, before, text) | self._naming_model()
        self._respond()
        self.send(self.events[1], **tool)
        file.write_text(before + text)
        self.send(self.events[2], **tool, tool_response=self._response(before))

    def stop(self) -> None:
        self._respond()
        self.send(self.events[3], **self._naming_model())

    def delegate(self, child_id: str, model: str, task: str, *edits: tuple[str, str]) -> "Session":
        """Run a sub-agent from its spawn to its report."""
        call = {"tool_name": "Agent", "tool_use_id": child_id, "tool_input": {"prompt": task, "subagent_type": "coder"}}
        child = replace(self, model=model, own={"agent_id": child_id, "agent_type": "coder"})
        self._respond()
        self.send("PreToolUse", **call, model=self.model)
        child.send("SubagentStart")
        for path, text in edits:
            child.append(path, text)
        child._respond()
        report = {"agent_transcript_path": str(child._own_file), "last_assistant_message": "OUTCOME: success"}
        child.send("SubagentStop", **report, model=model)
        return child

    def end(self, usd: dict[str, tuple[int, float]] | None = None) -> None:
        """`usd` is Claude Code's own account: the responses and the dollars of each model."""
        if usd:
            usage = {
                model: {
                    "inputTokens": count * (INPUT - CACHED),
                    "cacheReadInputTokens": count * CACHED,
                    "cacheCreationInputTokens": 0,
                    "outputTokens": count * OUTPUT,
                    "costUSD": cost,
                }
                for model, (count, cost) in usd.items()
            }
            total = {"totalCostUSD": sum(cost for _, cost in usd.values()), "modelUsage": usage}
            self._write({"type": "cost-state", "sessionId": self.session, "startTime": self.clock(), **total})
        self.send("SessionEnd")

    def send(self, name: str, **fields: object) -> None:
        file = str(self.transcripts / f"{self.session}.jsonl")
        common = {"hook_event_name": name, "session_id": self.session, "cwd": str(self.root), "transcript_path": file}
        self.deliver(self.program, json.dumps(common | self.own | fields))

    @property
    def _own_file(self) -> Path:
        child = f"/subagents/agent-{self.own['agent_id']}" if self.own else ""
        return self.transcripts / f"{self.session}{child}.jsonl"

    def _naming_model(self) -> dict[str, object]:
        return {"model": self.model}

    def _editing(self, path: str, before: str, text: str) -> dict[str, object]:
        given = {"file_path": str(self.root / path), "content": before + text}
        return {"tool_name": "Write", "tool_use_id": uuid4().hex, "tool_input": given}

    def _response(self, before: str) -> object:
        return {"type": "update", "originalFile": before}

    def _usage(self, response_id: str) -> list[dict[str, object]]:
        usage = {"input_tokens": INPUT - CACHED, "cache_read_input_tokens": CACHED, "output_tokens": OUTPUT}
        return [{"type": "assistant", "message": {"id": response_id, "model": self.model, "usage": usage}}] * 2

    def _respond(self) -> None:
        for line in self._usage(uuid4().hex):
            self._write(line | {"timestamp": from_epoch(self.clock())})

    def _write(self, line: dict[str, object]) -> None:
        self._own_file.parent.mkdir(parents=True, exist_ok=True)
        with self._own_file.open("a") as file:
            file.write(f"{json.dumps(line)}\n")


class CodexSession(Session):
    program = "codex"

    def _editing(self, path: str, before: str, text: str) -> dict[str, object]:
        hunk = ["@@", f" {before.splitlines()[-1]}", *(f"+{line}" for line in text.splitlines()), "*** End of File"]
        patch = "\n".join(["*** Begin Patch", f"*** Update File: {path}", *hunk, "*** End Patch"])
        return {"tool_name": "apply_patch", "tool_use_id": uuid4().hex, "tool_input": {"command": patch}}

    def _response(self, before: str) -> object:
        return "Exit code: 0\nOutput:\nSuccess."

    def _usage(self, response_id: str) -> list[dict[str, object]]:
        usage = {"input_tokens": INPUT, "cached_input_tokens": CACHED, "output_tokens": OUTPUT}
        record = {"response_id": response_id, "model": self.model, "usage": usage}
        return [{"type": "token_usage_record", "payload": record}]


class GeminiSession(Session):
    program = "gemini"
    events = ("BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent")

    def _naming_model(self) -> dict[str, object]:
        return {}

    def _editing(self, path: str, before: str, text: str) -> dict[str, object]:
        return {"tool_name": "write_file", "tool_input": {"file_path": path, "content": before + text}}

    def _response(self, before: str) -> object:
        return {"llmContent": "Written.", "returnDisplay": {"originalContent": before}}

    def _usage(self, response_id: str) -> list[dict[str, object]]:
        tokens = {"input": INPUT, "cached": CACHED, "output": OUTPUT, "thoughts": 0, "total": INPUT + OUTPUT}
        return [{"id": response_id, "type": "gemini", "model": self.model, "tokens": tokens}] * 3


PROGRAMS = ((Session, "claude-sonnet-4-5"), (CodexSession, "gpt-5"), (GeminiSession, "gemini-2.5-pro"))
