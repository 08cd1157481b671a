"""The files that a program's stream of events shows it to have edited."""

from remit.domain.runners.spec import Format
from remit.domain.runs.printed_events import ClaudeEvent, CodexEvent, events_in

_CLAUDES_EDITS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_CODEXS_CALLS = ("file_change", "command_execution", "mcp_tool_call")


def edited_files(form: Format, stdout: str) -> list[str] | None:
    """The paths that its editing tools name, as it gave them. None if the output shows no call of any tool."""
    if form is Format.CLAUDE:
        calls = [x for event in events_in(stdout, ClaudeEvent) for x in event.blocks if x.type == "tool_use"]
        edits = (each.input for each in calls if each.name in _CLAUDES_EDITS and isinstance(each.input, dict))
        return [str(each.get("file_path") or each.get("notebook_path")) for each in edits] if calls else None
    if form is Format.CODEX:
        items = [event.item for event in events_in(stdout, CodexEvent) if event.item.type in _CODEXS_CALLS]
        return [change.path for item in items for change in item.changes] if items else None
    return None
