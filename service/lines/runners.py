"""Recording the lines that a runner writes. Its hooks are silent, so its worktree is compared around each call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from remit.domain.checkouts import Checkout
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
    record = None
    with suppress(Refusal, OSError):
        if (checkout := app.places.locate(folder)) and run.setting.brain_id:
            record = _watch(app, run, run.setting.brain_id, checkout)
    try:
        yield
    finally:
        if record:
            with suppress(Refusal, OSError):
                record()


def _watch(app: App, run: Run, brain_id: str, checkout: Checkout) -> Callable[[], None]:
    site = app.line_capture.site(checkout)
    written = app.line_capture.watch(checkout, run.runner, lambda: app.changes.snapshot(checkout))

    def record() -> None:
        """Leave out each file that a hooked agent edited meanwhile."""
        with app.log.read() as view:
            brain = view.of(Brains)[brain_id]
            others = {f"{x.worktree}/{x.path}" for x in view.of(Steps).edits_in(checkout.root, run.started_at)}
        if own := [edit for edit in written() if edit.file not in others]:
            binding, key = Binding(brain, checkout, app.places.clone(checkout).clone_id), app.line_keys.own()
            append_lines(app, binding, Writer(run.agent, run_id=run.run_id), site, key.for_brain(brain.family), own)

    return record
