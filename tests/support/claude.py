"""A Claude Code session for tests: events in the shape that the program sends."""

import json
import os
import subprocess
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from remit.adapters.hooks.handling import handle
from remit.adapters.hooks.received import Received
from tests.support.hooked import write_unseen

RETRIES = "Retry failed uploads with backoff in the uploader"
INVOICES = "Show the currency when render_invoice prints an invoice"
_CALLS = count(1)


@dataclass
class Heard:
    """A hook's answer."""

    output: dict

    @property
    def context(self):
        return self.output.get("additionalContext", "")

    @property
    def prompt(self):
        return self.output.get("updatedInput", {}).get("prompt")


@dataclass
class Call:
    """One use of the Agent tool."""

    fields: dict
    heard: Heard

    @property
    def prompt(self):
        return self.heard.prompt or self.fields["tool_input"]["prompt"]

    @property
    def delegation_id(self):
        return self.prompt.split("# Remit packet ")[1].split()[0]


@dataclass
class Claude:
    """Its hooks run in this process, where time can be moved. `event` gives the input for a real one."""

    cwd: Path
    session: str = "one"
    own: dict = field(default_factory=dict)
    pid: int = field(default_factory=os.getpid)

    def event(self, name, **fields):
        transcript = str(Path.home() / f"{self.session}.jsonl")
        common = {"session_id": self.session, "transcript_path": transcript, "cwd": str(self.cwd)}
        return json.dumps(common | self.own | {"hook_event_name": name} | fields)

    def send(self, name, in_time=lambda: True, **fields):
        answers = []
        handle(Received("claude", self.event(name, **fields).encode(), self.pid), answers.append, in_time)
        said = [json.loads(line)["hookSpecificOutput"] for line in answers if line]
        assert all(each.keys() <= {"hookEventName", "additionalContext", "updatedInput"} for each in said)
        assert all(each["hookEventName"] == name for each in said)
        return Heard(said[-1] if said else {})

    def editing(self, path):
        return {"tool_name": "Write", "tool_input": {"file_path": str(self.cwd / path), "content": "…"}}

    def about_to_edit(self, path, **options):
        return self.send("PreToolUse", **self.editing(path), **options)

    def edit(self, path):
        heard = self.about_to_edit(path)
        self.write(path)
        self.send("PostToolUse", **self.editing(path), tool_response={"type": "update"})
        return heard

    def write(self, path):
        write_unseen(self.cwd / path)

    def run(self, command, changed=None, **flags):
        """`changed` are the files that `bashEditDiff` then lists."""
        given = {"command": command}
        heard = self.send("PreToolUse", tool_name="Bash", tool_input=given)
        subprocess.run(["bash", "-c", command], cwd=self.cwd, check=True, capture_output=True)
        if changed:
            diff = {"files": [], "moreFiles": 0, "changedFiles": [str(self.cwd / path) for path in changed]} | flags
            self.send("PostToolUse", tool_name="Bash", tool_input=given, tool_response={"bashEditDiff": diff})
        return heard

    def spawning(self, prompt=RETRIES, kind="general-purpose"):
        given = {"description": prompt[:20], "prompt": prompt, "subagent_type": kind}
        return {"tool_name": "Agent", "tool_input": given, "tool_use_id": f"toolu_{next(_CALLS)}"}

    def spawn(self, prompt=RETRIES, kind="general-purpose", **options):
        fields = self.spawning(prompt, kind)
        return Call(fields, self.send("PreToolUse", **fields, **options))

    def child(self, agent_id, cwd=None, kind="general-purpose"):
        return replace(self, cwd=cwd or self.cwd, own={"agent_id": agent_id, "agent_type": kind})

    def start(self):
        return self.send("SubagentStart")

    def stop(self, message="Done."):
        return self.send("SubagentStop", agent_transcript_path=str(self._transcript), last_assistant_message=message)

    def keep_meta(self, call):
        self._transcript.parent.mkdir(parents=True, exist_ok=True)
        meta = {"agentType": self.own["agent_type"], "toolUseId": call.fields["tool_use_id"], "spawnDepth": 1}
        self._transcript.with_suffix(".meta.json").write_text(json.dumps(meta))

    def launched(self, call, child):
        response = {"isAsync": True, "status": "async_launched", "agentId": child.own["agent_id"]}
        return self.send("PostToolUse", **call.fields, tool_response=response)

    def returned(self, call, child, message="Done."):
        content = [{"type": "text", "text": message}]
        response = {"status": "completed", "agentId": child.own["agent_id"], "content": content}
        return self.send("PostToolUse", **call.fields, tool_response=response)

    @property
    def _transcript(self):
        return Path.home() / self.session / "subagents" / f"agent-{self.own['agent_id']}.jsonl"
