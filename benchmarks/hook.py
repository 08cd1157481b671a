"""Each program's hooks as whole processes on a long log, against the import floor.

`python -m benchmarks.hook [--events N] [--keep FOLDER]` exits 1 if a target is missed.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from itertools import count
from pathlib import Path

from benchmarks.figures import IMPORT_FLOOR, PROGRAM, Figure, in_turns
from benchmarks.scale import LIVE_AGENTS, Home

EVENTS = 200_000
ROUNDS = 30
MAY_ANSWER = 1.45
QUIET = 0.6

EDITS: dict[str, Callable[[str], dict[str, object]]] = {
    "claude": lambda path: {"tool_name": "Edit", "tool_input": {"file_path": path}},
    "codex": lambda path: {"tool_name": "apply_patch", "tool_input": {"command": f"*** Add File: {path}\n+"}},
    "gemini": lambda path: {"tool_name": "write_file", "tool_input": {"file_path": path}},
    "cursor": lambda path: {"tool_name": "Write", "tool_input": {"file_path": path}},
}
_HOOKS = {
    "claude": ("UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"),
    "codex": ("UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"),
    "gemini": ("BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"),
    "cursor": ("beforeSubmitPrompt", "preToolUse", "postToolUse", "stop"),
}
"""One turn of each: a prompt, an edit's two events, and the end."""
_QUIET_HOOKS = ("PostToolUse", "BeforeTool", "beforeSubmitPrompt", "preToolUse")
_SPAWN = {"tool_name": "Agent", "tool_use_id": "call", "tool_input": {"prompt": "Mask a secret in a URL"}}
_CHILD = {"agent_id": "child", "agent_type": "general-purpose"}
_SESSION = {
    "session's start": (("SessionStart", {}), MAY_ANSWER),
    "spawn": (("PreToolUse", _SPAWN), MAY_ANSWER),
    "spawn's return": (("PostToolUse", _SPAWN | {"tool_response": {"agentId": "child"}}), MAY_ANSWER),
    "sub-agent's start": (("SubagentStart", _CHILD), MAY_ANSWER),
    "sub-agent's stop": (("SubagentStop", _CHILD | {"last_assistant_message": "OUTCOME: success"}), QUIET),
    "session's end": (("SessionEnd", {}), QUIET),
}
"""Each event with its target."""


def figures(home: Home) -> Iterator[Figure]:
    floor = home.run(*IMPORT_FLOOR)

    def settle() -> None:
        """Let the work that a hook has left end, so that it slows nothing else that is timed."""
        while any(home.file.parent.glob("pending/*")):
            time.sleep(0.005)

    for program, names in _HOOKS.items():
        for number in range(LIVE_AGENTS):
            home.remit(f"--agent=live-{number}", "presence", "beat", "--ttl=600", f"--path=part{number}")()
        hooks = [home.run(PROGRAM, "hook", program, stdin=_events(home, program, name)) for name in names]
        works = [work for hook in hooks for work in (hook, settle)]
        in_turns(3, works)  # The first edit on a branch asks git for the target, and hears of the others.
        before = home.events
        floor_s, *waited = in_turns(ROUNDS, [floor, *works])
        if home.events - before < ROUNDS * len(names):  # A hook exits 0 whatever went wrong.
            raise SystemExit(f"{ROUNDS} turns of {program} appended only {home.events - before} events.")
        for name, seconds in zip(names, waited[::2], strict=True):
            target = QUIET if name in _QUIET_HOOKS else MAY_ANSWER
            yield Figure(f"{program} {name}", "import floor", seconds, floor_s, target)

    home.remit("ingest")()
    hooks = [home.run(PROGRAM, "hook", "claude", stdin=_session_events(home, *each)) for each, _ in _SESSION.values()]
    works = [work for hook in hooks for work in (hook, settle)]
    in_turns(1, works)
    before = home.events
    floor_s, *waited = in_turns(ROUNDS, [floor, *works])
    if home.events - before < ROUNDS * len(hooks):
        raise SystemExit(f"{ROUNDS} sessions appended only {home.events - before} events.")
    for (name, (_, target)), seconds in zip(_SESSION.items(), waited[::2], strict=True):
        yield Figure(f"claude {name}", "import floor", seconds, floor_s, target)


def _session_events(home: Home, name: str, fields: dict[str, object]) -> Callable[[], str]:
    """Each is of a new session, which has one sub-agent."""
    common, numbers = {"hook_event_name": name, "cwd": str(home.root)}, count()
    return lambda: json.dumps(common | fields | {"session_id": f"{os.getpid()}-{next(numbers)}"})


def _events(home: Home, program: str, name: str) -> Callable[[], str]:
    """Each edit is of another file, so that each appends a beat."""
    root, numbers, session = str(home.root), count(), f"benchmark-{program}"
    common = {"hook_event_name": name, "cwd": root, "session_id": session, "prompt": "Retry the failed uploads"}
    if program == "cursor":
        common |= {"conversation_id": session, "cursor_version": "3", "status": "completed"}

    def event() -> str:
        path = f"{root}/domain/{program}_{name}_{next(numbers)}.py"
        return json.dumps(common | (EDITS[program](path) if "Tool" in name else {}))

    return event


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.hook", description=__doc__)
    parser.add_argument("--events", type=int, default=EVENTS, help="the length of the log")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the log there, or use the one that it has")
    options = parser.parse_args()
    with nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory(prefix="remit-bench-") as folder:
        Path(folder).mkdir(parents=True, exist_ok=True)
        measured = list(figures(Home(Path(folder).resolve(), options.events)))
    print(*measured, sep="\n")
    return int(not all(figure.holds for figure in measured))


if __name__ == "__main__":
    sys.exit(main())
