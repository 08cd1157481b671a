"""Recording the lines that a runner writes. Its hooks are silent, so its worktree is compared around each call."""

import posixpath
from collections.abc import Callable
from contextlib import suppress

from remit.domain.checkouts import Checkout
from remit.domain.lines.events import Writer
from remit.domain.processes import Exited
from remit.domain.refusals import Refusal
from remit.domain.runs.edited_files import edited_files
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
        named = None if run.setting.workspace else _named_files(app, launch, checkout, exited)
        if own := [x for x in written() if x.file not in others and (named is None or x.file in named)]:
            binding, key = Binding(brain, checkout, app.places.clone(checkout).clone_id), app.line_keys.own()
            append_lines(app, binding, Writer(run.agent, run_id=run.run_id), site, key.for_brain(brain.family), own)

    return record


def _named_files(app: App, launch: Launch, checkout: Checkout, exited: Exited) -> set[str] | None:
    """The files of the worktree that a program says it edited. None if it does not show its calls."""
    if (paths := edited_files(launch.runner.spec.output, exited.stdout)) is None:
        return None
    files = set()
    for path in set(paths):
        with suppress(Refusal, ValueError):  # A model can give a name that no file can have.
            inside = app.places.repository_path(checkout, launch.place.folder, posixpath.join(".", path))
            files.add(f"{checkout.root}/{app.blames.linked_file(checkout, inside)}")
    return files
