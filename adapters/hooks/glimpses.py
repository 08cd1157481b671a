"""Reading the file of an edit whose event leaves it out, before the agent or anyone else can change it again.

It costs one read of a bounded size. All that is done with the bytes comes after the agent has gone on.
"""

import os
import stat

MAX_GLIMPSED_BYTES = 1024 * 1024

_WHOLE_WRITERS = ("Write", "write_file")
_BEFORE = ("PreToolUse", "BeforeTool", "preToolUse")
_AFTER = ("PostToolUse", "AfterTool", "afterFileEdit")
_ADDED = "*** Add File: "
_PATCHED = (_ADDED, "*** Update File: ", "*** Move to: ")


def glimpse(event: str, fields: dict[str, object]) -> dict[str, bytes]:
    """By the path as the event gives it, each file that is about to be replaced whole, or has just been edited."""
    found, room = {}, MAX_GLIMPSED_BYTES
    for path in _paths(event, fields):
        if (content := _read(str(fields.get("cwd")), path, room)) is not None:
            found[path], room = content, room - len(content)
    return found


def _paths(event: str, fields: dict[str, object]) -> list[str]:
    tool, response = fields.get("tool_name"), fields.get("tool_response")
    given = fields if event == "afterFileEdit" else fields.get("tool_input")
    if not isinstance(given, dict) or event not in (*_BEFORE, *_AFTER):
        return []
    if tool == "apply_patch" and isinstance(patch := given.get("command"), str):
        heads = _PATCHED if event in _AFTER else _ADDED
        return [line.partition(": ")[2].strip() for line in patch.split("\n") if line.startswith(heads)]
    is_shown = isinstance(response, dict) and (response.get("originalFile") or response.get("returnDisplay"))
    is_wanted = tool in _WHOLE_WRITERS if event in _BEFORE else tool not in _WHOLE_WRITERS and not is_shown
    return [path] if is_wanted and isinstance(path := given.get("file_path") or given.get("path"), str) else []


def _read(cwd: str, path: str, room: int) -> bytes | None:
    """A file that is not there is empty. A pipe or a device is never opened."""
    try:
        found = os.stat(file := os.path.join(cwd, path))
        if not stat.S_ISREG(found.st_mode) or found.st_size > room:
            return None
        with open(file, "rb", buffering=0) as opened:
            return opened.read()
    except FileNotFoundError:
        return b""
    except (OSError, ValueError):
        return None
