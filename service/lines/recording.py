"""Digesting agents' edits, and appending them. None of it happens while an agent waits."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from remit.domain.lines import edits
from remit.domain.lines.digests import LineKey, lines_of
from remit.domain.lines.edits import FileEdit, Overwrite
from remit.domain.lines.events import EditSite, Writer
from remit.projections.lines import WrittenLines
from remit.service.brains.binding import Binding, bind

if TYPE_CHECKING:
    from remit.service.app import App
    from remit.service.ports.log import Transaction
    from remit.service.sessions.hook import Hook

SHELL_MARGIN_S = 5.0
"""A command may commit what it writes, and its program takes a while to report that it has ended."""


def record_hooked_lines(hook: Hook, seen: Iterable[FileEdit | Overwrite], own_files: Collection[str]) -> None:
    """Record what a hooked agent's tool or shell wrote in those files that are known to be its own work."""
    app, agent, diff = hook.app, hook.agent, hook.event.diff
    by_root: dict[str, list[FileEdit | Overwrite]] = {}
    for each in (each for each in seen if each.file in own_files):
        checkout = app.places.locate(each.file.rpartition("/")[0] or "/")
        if checkout and not each.file.startswith(f"{checkout.common_dir}/"):
            by_root.setdefault(checkout.root, []).append(each)
    for root, found in by_root.items():
        binding = bind(app, replace(hook.caller, cwd=root))
        key = app.line_keys.own().for_brain(binding.brain.family)
        for each in (each for each in found if isinstance(each, Overwrite)):
            app.line_capture.remember(f"{agent.name} {each.file}", key.digests(lines_of(each.content)))
        if written := [each for each in found if isinstance(each, FileEdit)]:
            lasted_s, margin_s = (max(0, diff.seconds), SHELL_MARGIN_S) if diff else (0, 0)
            site = app.line_capture.site(binding.checkout, hook.arrival.age_s() + lasted_s, margin_s)
            writer = Writer(agent.name, agent.session_id, model=hook.event.model)
            append_lines(app, binding, writer, site, [_compared(app, binding, writer, site, key, x) for x in written])


def append_lines(app: App, binding: Binding, writer: Writer, site: EditSite, written: Sequence[FileEdit]) -> None:
    brain = binding.brain
    key = app.line_keys.own().for_brain(brain.family)
    digested = [each for edit in written if (each := edits.digested(edit, site, key))]

    def append(log: Transaction) -> None:
        last = {each.path: log.of(WrittenLines).of_path(brain.brain_id, each.path, len(digested)) for each in digested}
        for each in digested:
            log.append(*edits.note(each, brain.brain_id, binding.clone_id, writer, site, last[each.path], log.now))

    if digested:
        app.log.transact(append)


def _compared(app: App, at: Binding, writer: Writer, site: EditSite, key: LineKey, edit: FileEdit) -> FileEdit:
    """Find what a tool changed that shows only what it left: from the hook before it, or else from git."""
    if edit.content is None:
        return edit
    if (before := app.line_capture.recall(f"{writer.agent} {edit.file}")) is not None:
        return FileEdit(edit.file, edits.after_digests(before, edit.content, key))
    committed = app.line_capture.committed(at.checkout, edit.file.removeprefix(f"{site.worktree}/"), site)
    return FileEdit(edit.file, () if committed is None else edits.between(committed, edit.content), presumed=True)
