"""Finding the files that a shell command edited, from its program's diff of the worktree."""

from remit.domain.sessions import shell_edits
from remit.domain.sessions.hook_events import ShellDiff
from remit.projections.presences import Roster
from remit.projections.steps import Steps
from remit.service.sessions.hook import Hook


def edited_by_shell(hook: Hook, diff: ShellDiff) -> tuple[str, ...]:
    app = hook.app
    checkout = app.places.locate(diff.files[0].rpartition("/")[0] or "/") if diff.files else None
    if checkout is None:
        return ()
    with app.log.read() as view:
        since = shell_edits.earliest_rival(diff, hook.arrival.age_s(), view.now)
        edits = view.of(Steps).edits_in(checkout.root, since)
        live = view.of(Roster).live(view.now, alive=app.processes.alive)
    return shell_edits.own_files(diff, hook.agent, checkout.root, since, edits, live)
