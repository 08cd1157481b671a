"""An event as it arrives, with the little that must be known of it before the agent goes on."""

import json
import os
import time

from remit.adapters.hooks.glimpses import glimpse
from remit.adapters.hooks.subscriptions import SUBSCRIPTIONS
from remit.adapters.process.status import agent_status


class Received:
    def __init__(self, program: str, sent: bytes, hook_parent: int) -> None:
        """Raise `ValueError` if it is no event. `json` takes a BOM, and the half surrogates that JavaScript leaves."""
        self.arrived = _now()
        self.fields = fields = json.loads(sent)
        if not isinstance(fields, dict) or not isinstance(name := fields.get("hook_event_name"), str):
            raise ValueError("it has no `hook_event_name`")
        self.name = name
        self.program = "cursor" if "cursor_version" in fields else program  # Cursor runs Claude Code's hooks too.
        if self.program == "cursor":
            roots = fields.get("workspace_roots")
            fields["cwd"] = fields.get("cwd") or (roots[0] if roots and isinstance(roots, list) else None)
            fields["session_id"] = fields.get("parent_conversation_id") or fields.get("conversation_id")
        self.session = str(fields.get("session_id"))
        self.is_quiet = SUBSCRIPTIONS[self.program].is_quiet(name, fields.get("tool_name"), fields.get("tool_input"))
        self.may_edit = "tool_name" in fields or "file_path" in fields
        self.glimpsed = glimpse(name, fields) if self.may_edit else {}
        self.agent = agent_status(hook_parent)  # The shell between the two ends with the hook.

    def age_s(self) -> float:
        return max(0.0, _now() - self.arrived)

    def precedes_change_of(self, file: str) -> bool:
        try:
            return os.lstat(file).st_ctime > self.arrived
        except OSError:  # Removing a file changes its folder.
            return file != "/" and self.precedes_change_of(os.path.dirname(file))


def _now() -> float:
    """The time by the clock that stamps files."""
    return time.clock_gettime(time.CLOCK_REALTIME)
