"""Finding the edits that an agent asked for and never made. No program tells a hook that a person denied one."""

from msgspec.structs import replace

from remit.domain.sessions.steps import TurnEnded
from remit.projections.steps import Steps
from remit.service.app import App
from remit.service.ports.log import View


def with_unmade(app: App, view: View, ended: TurnEnded) -> TurnEnded:
    """Add to a turn's end each file that was to be edited, and that nothing has touched since the turn began."""
    steps, who = view.of(Steps), (ended.brain_id, ended.agent)
    began, last = steps.last_prompt(*who) or steps.agent(*who), steps.last_edit(*who)
    if began is None or last is None:
        return ended
    edits = (each for each in steps.edits_in(last.worktree, began.at) if each.agent == ended.agent)
    paths = [each.path for each in edits if app.line_capture.is_untouched(last.worktree, each.path, began.at)]
    if not paths:
        return ended
    from remit.projections.lines import WrittenLines  # Most turns make all their edits.

    written = (each for path in paths for each in view.of(WrittenLines).of_path(ended.brain_id, path, 1))
    made = {each.path for each in written if each.at >= began.at}
    return replace(ended, unmade=tuple(sorted(set(paths) - made)))
