"""Recording the lines that a runner writes. Its hooks are silent, so its worktree is compared around each call."""

import posixpath
from collections.abc import Callable
from contextlib import suppress

from remit.domain.checkouts import Checkout
from remit.domain.lines.events import Writer
from remit.domain.processes import Exited
from remit.domain.refusals import Refusal
from remit.domain.runs.edited_files import NamedEdit, edited_files
from remit.domain.runs.state import Run
from remit.projections.brains import Brains
from remit.projections.steps import Steps
from remit.service.app import App
from remit.service.brains.binding import Binding
from remit.service.lines.recording import append_lines
from remit.service.ports.processes import Stop
from remit.service.ports.runners import Launch


def run_recording_lines(app: App, run: Run, launch: Launch, stop: Stop) -> Exited:
    """Run a runner's program. If git fails, its lines stay unknown, and the run goes on."""
    record = None
    with suppress(Refusal, OSError):
        if (checkout := app.places.locate(launch.place.folder)) and run.setting.brain_id:
            record = _watch(app, run, launch, run.setting.brain_id, checkout)
    exited = app.programs.run(launch, stop)
    if record:
        with suppress(Refusal, OSError):
            record(exited)
    return exited


def _watch(app: App, run: Run, launch: Launch, brain_id: str, checkout: Checkout) -> Callable[[Exited], None]:
    site = app.line_capture.site(checkout)
    written = app.line_capture.watch(checkout, run.runner, lambda: app.changes.snapshot(checkout))

    def record(exited: Exited) -> None:
        """Leave out each file that a hooked agent edited meanwhile, or that a person may have."""
        with app.log.read() as view:
            brain = view.of(Brains)[brain_id]
            others = {f"{x.worktree}/{x.path}" for x in view.of(Steps).edits_in(checkout.root, run.started_at)}
        named = None if run.setting.workspace else _named_edits(app, launch, checkout, exited)
        is_seen = run.setting.workspace or (named and all(x.text is not None for each in named.values() for x in each))
        writer = Writer(run.agent, run_id=run.run_id, is_presumed=not is_seen)
        if own := [x for x in written(named) if x.file not in others]:
            binding, key = Binding(brain, checkout, app.places.clone(checkout).clone_id), app.line_keys.own()
            append_lines(app, binding, writer, site, key.for_brain(brain.family), own)

    return record


def _named_edits(app: App, launch: Launch, checkout: Checkout, exited: Exited) -> dict[str, list[NamedEdit]] | None:
    """By path in the worktree, the edits that a program says it made. None if it does not show its calls."""
    if (edits := edited_files(launch.runner.spec.output, exited.stdout)) is None:
        return None
    by_path: dict[str, list[NamedEdit]] = {}
    for path in {each.path for each in edits}:
        with suppress(Refusal, ValueError):  # A model can give a name that no file can have.
            inside = app.places.repository_path(checkout, launch.place.folder, posixpath.join(".", path))
            by_path.setdefault(app.blames.linked_file(checkout, inside), []).extend(x for x in edits if x.path == path)
    return by_path
