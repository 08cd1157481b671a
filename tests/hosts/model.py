"""A scripted model that speaks the APIs of Claude Code, Codex and Gemini CLI, and a way to run a command beside it.

`python model.py FOLDER COMMAND...` belongs in a new network namespace. It reads the scripts from FOLDER/scripts.json,
and appends each request that it answers from one to FOLDER/requests.jsonl.

A script is a list of steps, one for each turn of the model, under a cue. A conversation follows the script whose cue
comes last in its opening messages. Each of Remit's prompts starts with its task, so a task makes a good cue.
"""

import itertools
import json
import re
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8787
"""Any will do, since the namespace holds nothing else."""
HOLD, HELD = "hold", "held"
"""While the first file is in FOLDER, an agent's last message waits, and the second file says that it does."""
IDLE = "Nothing to do."
_ids = itertools.count(1)


def _event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


class Anthropic:
    def __init__(self, request):
        self.request = request
        self.turns = request["messages"]

    def is_models(self, turn):
        return turn["role"] == "assistant"

    def write(self, path, text):
        folder = re.search(r"orking directory: ([^\s\\]+)", json.dumps(self.request))[1]
        return self._call("Write", file_path=f"{folder}/{path}", content=text)

    def shell(self, command, more):
        return self._call("Bash", command=command, **more)

    def tool(self, name, arguments):
        return self._call(f"mcp__remit__{name}", **arguments)

    def spawn(self, name, task):
        return self._call("Agent", description=name, prompt=task, subagent_type="general-purpose")

    def say(self, text):
        return {"type": "text", "text": text}

    report = say

    def response(self, block):
        if is_text := block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        message = {"id": f"msg_{next(_ids)}", "type": "message", "role": "assistant", "model": self.request["model"]}
        stop = {"stop_reason": "end_turn" if is_text else "tool_use"}
        return (
            _event("message_start", message=message | {"content": [], "usage": {"input_tokens": 1000}})
            + _event("content_block_start", index=0, content_block=block | empty)
            + _event("content_block_delta", index=0, delta=delta)
            + _event("content_block_stop", index=0)
            + _event("message_delta", delta=stop, usage={"output_tokens": 100})
            + _event("message_stop")
        )

    def _call(self, tool, /, **arguments):
        return {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": tool, "input": arguments}


class OpenAI:
    def __init__(self, request):
        self.turns = request["input"]

    def is_models(self, turn):
        return turn.get("role") == "assistant" or turn["type"].endswith("_call")

    def write(self, path, text):
        lines = ["*** Begin Patch", f"*** Add File: {path}", *(f"+{line}" for line in text.splitlines())]
        return self._code("apply_patch", "\n".join([*lines, "*** End Patch"]))

    def shell(self, command, more):
        return self._code("exec_command", {"cmd": command, "yield_time_ms": 30_000, **more})

    def tool(self, name, arguments):
        return self._code(f"mcp__remit__{name}", arguments)

    def spawn(self, name, task):
        return self._team("spawn_agent", task_name=name, message=task, fork_turns="none")

    def follow_up(self, name, task):
        return self._team("followup_task", target=name, message=task)

    def wait(self):
        return self._team("wait_agent", timeout_ms=120_000)

    def say(self, text):
        content = [{"type": "output_text", "text": text}]
        return {"type": "message", "id": f"msg_{next(_ids)}", "role": "assistant", "content": content}

    report = say

    def response(self, item):
        usage = {"input_tokens": 1000, "output_tokens": 100, "total_tokens": 1100}
        done = {"id": f"resp_{next(_ids)}", "usage": usage}
        return _event("response.output_item.done", item=item) + _event("response.completed", response=done)

    def _code(self, function, argument):
        code = f'// @exec: {{"yield_time_ms": 300000}}\ntext(await tools.{function}({json.dumps(argument)}))'
        return {"type": "custom_tool_call", "call_id": f"call_{next(_ids)}", "name": "exec", "input": code}

    def _team(self, name, **arguments):
        call = {"type": "function_call", "call_id": f"call_{next(_ids)}", "namespace": "collaboration"}
        return call | {"name": name, "arguments": json.dumps(arguments)}


class Google:
    def __init__(self, request):
        self.turns = request["contents"]

    def is_models(self, turn):
        return turn["role"] == "model"

    def write(self, path, text):
        return self._call("write_file", file_path=path, content=text)

    def shell(self, command, more):
        return self._call("run_shell_command", command=command, **more)

    def tool(self, name, arguments):
        return self._call(f"mcp_remit_{name}", **arguments, wait_for_previous=True)

    def spawn(self, name, task):
        return self._call("invoke_agent", agent_name="generalist", prompt=task)

    def say(self, text):
        return {"text": text}

    def report(self, text):
        return self._call("complete_task", result={"response": text})

    def response(self, part):
        return f"data: {self.whole(part)}\n\n"

    @staticmethod
    def whole(part):
        usage = {"promptTokenCount": 1000, "candidatesTokenCount": 100, "totalTokenCount": 1100}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        return json.dumps({"candidates": [candidate], "usageMetadata": usage})

    def _call(self, tool, /, **arguments):
        return {"functionCall": {"name": tool, "args": arguments}}


class Model(BaseHTTPRequestHandler):
    folder: Path
    recording = threading.Lock()

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "count_tokens" in self.path:
            self._send("application/json", '{"input_tokens": 1}')
        elif ":generateContent" in self.path:  # Gemini's router asks which model to use.
            self._send("application/json", Google.whole({"text": '{"complexity_score":1,"complexity_reasoning":""}'}))
        else:
            api = (Anthropic if "messages" in request else OpenAI if "input" in request else Google)(request)
            kind, *details = self._next_step(api, request)
            if kind == "say" and details != [IDLE] and (self.folder / HOLD).exists():
                (self.folder / HELD).touch()
                while (self.folder / HOLD).exists():
                    time.sleep(0.1)
            if kind == "refuse":
                self._send("application/json", json.dumps({"error": details[1]}), status=details[0])
            else:
                self._send("text/event-stream", api.response(getattr(api, kind)(*details)))

    def log_message(self, *_):
        pass

    def _next_step(self, api, request):
        scripts = json.loads((self.folder / "scripts.json").read_text())
        opening = json.dumps(list(itertools.takewhile(lambda turn: not api.is_models(turn), api.turns)))
        cue = max(scripts, key=opening.rfind)
        if cue not in opening:
            return "say", IDLE
        with self.recording, (self.folder / "requests.jsonl").open("a") as file:
            print(json.dumps({"cue": cue, "request": request}), file=file)
        # Only Codex has to be told to wait for a sub-agent.
        steps = [step for step in scripts[cue] if step[0] == "refuse" or hasattr(api, step[0])]
        return steps[min(sum(map(api.is_models, api.turns)), len(steps) - 1)]

    def _send(self, kind, body, status=200):
        self.send_response(status)
        self.send_header("x-should-retry", "false")
        self.send_header("content-type", kind)
        self.end_headers()
        self.wfile.write(body.encode())


if __name__ == "__main__":
    Model.folder = Path(sys.argv[1])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.exit(subprocess.run(sys.argv[2:]).returncode)
