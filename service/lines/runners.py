"""Recording the lines that a runner writes. Its hooks are silent, so its worktree is compared around each call."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from remit.domain.lines.events import Writer
from remit.domain.refusals import Refusal
from remit.domain.runs.state import Run
from remit.projections.brains import Brains
from remit.projections.steps import Steps
from remit.service.app import App
from remit.service.brains.binding import Binding
from remit.service.lines.recording import append_lines


@contextmanager
def recording_lines(app: App, run: Run, folder: str) -> Iterator[None]:
    """Around a call of a runner's program. If git fails, its lines stay unknown, and the run goes on."""
    checkout, watched = app.places.locate(folder), None
    if checkout and run.setting.brain_id:
        with suppress(Refusal, OSError):
            site = app.line_capture.site(checkout)
            watched = app.line_capture.watch(checkout, run.runner, lambda: app.changes.snapshot(checkout))
    try:
        yield
    finally:
        if checkout and run.setting.brain_id and watched:
            with suppress(Refusal, OSError):
                with app.log.read() as view:
                    brain = view.of(Brains)[run.setting.brain_id]
                    others = {f"{x.worktree}/{x.path}" for x in view.of(Steps).edits_in(checkout.root, run.started_at)}
                binding = Binding(brain, checkout, app.places.clone(checkout).clone_id)
                own = [edit for edit in watched() if edit.file not in others]
                append_lines(app, binding, Writer(run.agent, run_id=run.run_id), site, own)
