"""The files, and the lines, that a program's stream of events shows it to have edited."""

from collections.abc import Iterator, Sequence

from remit.domain.runners.spec import Format
from remit.domain.runs.printed_events import ClaudeEvent, CodexEvent, events_in
from remit.domain.values import Value

_CLAUDES_EDITS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
"""A test keeps these the same as the hooks' list, which is read before any of the domain may be imported."""
_CODEXS_CALLS = ("file_change", "command_execution", "mcp_tool_call")


class NamedEdit(Value, frozen=True):
    path: str
    """As the program gave it."""
    text: str | None = None
    """What it wrote there, if it says so."""


def edited_files(form: Format, stdout: str) -> list[NamedEdit] | None:
    """List what its editing tools name. None if the output shows no call of any tool."""
    if form is Format.CLAUDE:
        calls = [x for event in events_in(stdout, ClaudeEvent) for x in event.blocks if x.type == "tool_use"]
        edits = (each.input for each in calls if each.name in _CLAUDES_EDITS and isinstance(each.input, dict))
        return [edit for given in edits for edit in _claudes(given)] if calls else None
    if form is Format.CODEX:
        items = [event.item for event in events_in(stdout, CodexEvent) if event.item.type in _CODEXS_CALLS]
        return [NamedEdit(change.path) for item in items for change in item.changes] if items else None
    return None


def written_by(edits: Sequence[NamedEdit], lines: Sequence[str]) -> list[bool]:
    """Say of each line of a file whether these edits of it may have written it. One can begin or end in mid-line."""
    if any(each.text is None for each in edits):
        return [True] * len(lines)
    texts = [[line.strip() for line in each.text.split("\n")] for each in edits if each.text]
    whole, ends = {line for text in texts for line in text}, {x for text in texts for x in (text[0], text[-1]) if x}
    return [line.strip() in whole or any(end in line for end in ends) for line in lines]


def _claudes(given: dict[str, object]) -> Iterator[NamedEdit]:
    path, several = str(given.get("file_path") or given.get("notebook_path")), given.get("edits")
    for each in several if isinstance(several, list) else [given]:
        text = each.get("new_string", each.get("content")) if isinstance(each, dict) else None
        yield NamedEdit(path, text if isinstance(text, str) else None)
