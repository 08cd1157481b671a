"""Recording the lines that a hooked agent wrote. None of it happens while the agent waits."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from remit.domain.lines import edits
from remit.domain.lines.digests import LineKey, lines_of
from remit.domain.lines.edits import FileEdit, Overwrite
from remit.domain.lines.events import EditSite, Writer
from remit.service.brains.binding import Binding, bind
from remit.service.lines.recording import append_lines
from remit.service.sessions.hook import Hook
from remit.service.sessions.record_step import worktree_of

SHELL_MARGIN_S = 5.0
"""A command may commit what it writes, and its program takes a while to report that it has ended."""


def record_lines(hook: Hook, seen: Iterable[FileEdit | Overwrite], own_files: Collection[str]) -> None:
    """Record what an agent's tool or shell wrote in those files that are known to be its own work."""
    by_root: dict[str, list[FileEdit | Overwrite]] = {}
    for each in (each for each in seen if each.file in own_files):
        if checkout := worktree_of(hook.app, each.file):
            by_root.setdefault(checkout.root, []).append(each)
    for root, found in by_root.items():
        _record_in(hook, bind(hook.app, replace(hook.caller, cwd=root)), found)


def _record_in(hook: Hook, at: Binding, found: Collection[FileEdit | Overwrite]) -> None:
    app, agent, diff = hook.app, hook.agent, hook.event.diff
    key = app.line_keys.own().for_brain(at.brain.family)
    for each in (each for each in found if isinstance(each, Overwrite)):
        app.line_capture.remember(f"{agent.name} {each.file}", key.digests(lines_of(each.content)))
    lasted_s, margin_s = (max(0, diff.seconds), SHELL_MARGIN_S) if diff else (0, 0)
    site = app.line_capture.site(at.checkout, hook.arrival.age_s() + lasted_s, margin_s)
    written = [_compared(hook, at, site, key, each) for each in found if isinstance(each, FileEdit)]
    append_lines(app, at, Writer(agent.name, agent.session_id, model=hook.event.model), site, key, written)


def _compared(hook: Hook, at: Binding, site: EditSite, key: LineKey, edit: FileEdit) -> FileEdit:
    """Find what a tool changed that shows only what it left: from the hook before it, or else from git."""
    if edit.content is None:
        return edit
    capture = hook.app.line_capture
    if (before := capture.recall(f"{hook.agent.name} {edit.file}")) is not None:
        return FileEdit(edit.file, edits.after_digests(before, edit.content, key))
    committed = capture.committed(at.checkout, edit.file.removeprefix(f"{site.worktree}/"), site)
    return FileEdit(edit.file, () if committed is None else edits.between(committed, edit.content), presumed=True)
