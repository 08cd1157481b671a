"""Every event that `remit install` subscribes to, as one session of each program after another.

Their targets are in `benchmarks/hook.py`, which times the usual ones more closely.
"""

import json
import re
import time
from collections.abc import Iterator, Sequence
from statistics import median
from uuid import uuid4

from benchmarks.figures import PROGRAM, seconds_of
from benchmarks.hook import EDITS
from benchmarks.table.places import TASK, Place
from benchmarks.table.rows import Table
from remit.adapters.hooks.subscriptions import SUBSCRIPTIONS

ROUNDS = 3
_CHILD = {"agent_id": "child", "agent_type": "general-purpose"}
FIELDS: dict[str, dict[str, object]] = {
    name: fields
    for names, fields in {
        "sessionstart sessionend pretooluse posttooluse beforetool aftertool": {},
        "userpromptsubmit beforeagent beforesubmitprompt": {"prompt": TASK},
        "afterfileedit": {"file_path": "domain/limits.py", "edits": [{"old_string": "", "new_string": "LIMIT = 1\n"}]},
        "subagentstart": _CHILD,
        "subagentstop": _CHILD | {"last_assistant_message": "OUTCOME: success", "task": TASK},
        "stop afteragent": {"status": "completed"},
        "notification": {"notification_type": "idle_prompt"},
    }.items()
    for name in names.split()
}
"""What each event carries, by its name in lower case. One about a tool also names an edit, a command or a spawn."""


def without_recipe() -> set[str]:
    return {event for each in SUBSCRIPTIONS.values() for event in each.matchers if event.lower() not in FIELDS}


def _session(program: str, root: str) -> Iterator[tuple[str, str]]:
    """The name and the text of each event of a new session."""
    subscription, session = SUBSCRIPTIONS[program], uuid4().hex
    common = {"cwd": root, "session_id": session}
    if program == "cursor":
        common |= {"conversation_id": session, "cursor_version": "3"}
    spawn = {"tool_use_id": "call", "tool_input": {"prompt": TASK, "task_name": "globs"}}
    for event, matcher in subscription.matchers.items():
        calls: dict[str, dict[str, object]] = {"": {}}
        if "Tool" in event:
            tools = {
                " of an edit": EDITS[program](f"{root}/domain/new_{uuid4().hex}.py"),
                " of a command": {"tool_name": matcher.rpartition("|")[2], "tool_input": {"command": "make test"}},
                " of a spawn": {"tool_name": subscription.spawn_tools[0], **spawn},
            }
            calls = {name: call for name, call in tools.items() if re.fullmatch(matcher, call["tool_name"])}
        for name, call in calls.items():
            fields = {"hook_event_name": event, **common, **FIELDS[event.lower()], **call}
            yield f"{program} {event}{name}", json.dumps(fields)


def _waited(place: Place, program: str, event: str) -> float:
    seconds = seconds_of(place.home.run(PROGRAM, "hook", program, stdin=lambda: event))
    while any(place.home.file.parent.glob("pending/*")):
        time.sleep(0.005)
    return seconds


def time_hooks(table: Table, places: Sequence[Place]) -> None:
    for program in SUBSCRIPTIONS:
        before, floors = [place.home.events for place in places], []
        taken: dict[str, list[list[float]]] = {}
        for _ in range(ROUNDS):
            for index, place in enumerate(places):
                floors.append(seconds_of(table.floor))
                for name, event in _session(program, str(place.home.root)):
                    taken.setdefault(name, [[] for _ in places])[index].append(_waited(place, program, event))
        for name, pair in taken.items():
            table.add(name, [median(times) / median(floors) for times in pair])
        for place, count in zip(places, before, strict=True):  # A hook exits 0 whatever went wrong.
            dropped = place.home.file.with_name("dropped.jsonl")
            if dropped.exists() or place.home.events - count < 4 * ROUNDS:
                raise SystemExit(f"The hooks of {program} dropped events, or recorded too few.")
