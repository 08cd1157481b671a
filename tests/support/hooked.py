"""Sessions of Codex, Gemini CLI and Cursor for tests: events in the shape that each sends, handled in this process."""

import json
import os
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from remit.adapters.hooks.handling import handle
from remit.adapters.hooks.received import Received

_CALLS = count(1)


@dataclass
class Hooked:
    cwd: Path
    session: str = "one"
    own: dict = field(default_factory=dict)

    def event(self, name, **fields):
        common = {"session_id": f"{self.program}-{self.session}", "cwd": str(self.cwd), "hook_event_name": name}
        return json.dumps(common | self.own | fields)

    def send(self, name, in_time=lambda: True, through=None, **fields):
        answers = []
        handle(
            Received(through or self.program, self.event(name, **fields).encode(), os.getpid()), answers.append, in_time
        )
        return next((json.loads(line) for line in reversed(answers) if line), {})

    def write(self, path):
        write_unseen(self.cwd / path)


def write_unseen(file):
    """Change a file as through the shell, where no hook sees a path."""
    with file.open("a") as opened:
        opened.write("# changed\n")


def context(answer):
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


class Codex(Hooked):
    program = "codex"

    def patching(self, *lines):
        patch = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
        return {"tool_name": "apply_patch", "tool_input": {"command": patch}, "tool_target_is_remote": False}

    def editing(self, path):
        return self.patching(f"*** Update File: {path}", "@@", "+# changed")

    def edit(self, path, **options):
        heard = self.send("PreToolUse", **self.editing(path), **options)
        self.write(path)
        assert self.send("PostToolUse", **self.editing(path), tool_response="Exit code: 0") == {}
        return context(heard)

    def spawn(self, task_name, message="gAAAAABciphertext"):
        """Gives the sub-agent, whose rollout is written and which has yet to start."""
        given = {"task_name": task_name, "message": message, "fork_turns": "none"}
        heard = self.send("PreToolUse", tool_name="collaborationspawn_agent", tool_input=given)
        assert heard.get("hookSpecificOutput", {}).keys() <= {"hookEventName", "additionalContext"}
        rollout = Path.home() / f"rollout-{next(_CALLS)}.jsonl"
        parent = self.own.get("agent_id", f"codex-{self.session}")
        meta = {"id": rollout.stem, "parent_thread_id": parent, "agent_path": f"/root/{task_name}"}
        rollout.write_text(json.dumps({"type": "session_meta", "payload": meta}) + "\n")
        return replace(self, own={"agent_id": rollout.stem, "agent_type": "default", "transcript_path": str(rollout)})

    def stop(self, message="OUTCOME: success"):
        rollouts = {"agent_transcript_path": self.own["transcript_path"], "transcript_path": "/parent.jsonl"}
        return self.send("SubagentStop", **rollouts, last_assistant_message=message)


class Gemini(Hooked):
    program = "gemini"

    def event(self, name, **fields):
        return super().event(name, **{"timestamp": f"2027-01-01T06:57:00.{next(_CALLS):03}Z"} | fields)

    def editing(self, path):
        return {"tool_name": "write_file", "tool_input": {"file_path": path, "content": "…"}}

    def edit(self, path):
        assert self.send("BeforeTool", **self.editing(path)) == {}
        self.write(path)
        return context(self.send("AfterTool", **self.editing(path), tool_response={"llmContent": "Written."}))

    def spawn(self, prompt, kind="generalist"):
        """Gives the call's input, as the hook left it."""
        given = {"agent_name": kind, "prompt": prompt}
        said = self.send("BeforeTool", tool_name="invoke_agent", tool_input=given).get("hookSpecificOutput", {})
        assert said.keys() <= {"hookEventName", "tool_input"}
        return given | said.get("tool_input", {})

    def returned(self, given, report="Done.\n\nOUTCOME: success", wrote=()):
        result = json.dumps({"response": report}, indent=2)
        steps = [{"content": "write_file", "args": json.dumps({"file_path": p}), "status": "completed"} for p in wrote]
        response = {
            "llmContent": [{"text": f"Subagent 'generalist' finished.\nTermination Reason: GOAL\nResult:\n{result}"}],
            "returnDisplay": {"recentActivity": steps},
        }
        return context(self.send("AfterTool", tool_name="invoke_agent", tool_input=given, tool_response=response))


@dataclass
class Cursor(Hooked):
    program = "cursor"
    installed: tuple[str, ...] = ("cursor",)
    """The programs whose hooks it runs. Each takes every event."""

    def event(self, name, **fields):
        common = {"conversation_id": self.session, "cursor_version": "3.2", "workspace_roots": [str(self.cwd)]}
        return json.dumps(common | {"hook_event_name": name} | fields)

    def send(self, name, **fields):
        """Gives the answers of all that said something."""
        return [said for each in self.installed if (said := Hooked.send(self, name, through=each, **fields))]

    def editing(self, path):
        return {"tool_name": "Write", "tool_input": {"file_path": str(self.cwd / path)}, "cwd": ""}

    def edit(self, path):
        assert self.send("preToolUse", **self.editing(path)) == []
        self.write(path)
        assert self.send("afterFileEdit", file_path=str(self.cwd / path), edits=[]) == []
        return "\n".join(said["additional_context"] for said in self.send("postToolUse", **self.editing(path)))

    def spawn(self, prompt):
        given = {"description": prompt[:20], "prompt": prompt, "subagent_type": "generalPurpose"}
        first, *others = self.send("preToolUse", tool_name="Task", tool_input=given, tool_use_id=f"c{next(_CALLS)}")
        assert all(other == first for other in others)
        assert first.keys() == {"updated_input"}
        return first["updated_input"]

    def stop(self, task, *files):
        fields = {"status": "completed", "task": task, "summary": "OUTCOME: success", "modified_files": files}
        assert self.send("subagentStop", **fields) == []
