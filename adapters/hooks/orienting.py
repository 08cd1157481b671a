"""The start of a session."""

from remit.adapters.hooks.hook import Hook
from remit.domain.orientation.text import north_text
from remit.service.brains.binding import locate
from remit.service.queries.north import north
from remit.service.sessions.record_step import Step, attend


def start_session(hook: Hook) -> None:
    """It also comes in the middle of a turn, after compaction, so it leaves `busy` as it was."""
    app, step = hook.app, Step(busy=None)
    attend(app, hook.caller, hook.agent, step, None)
    oriented = north_text(north(app, hook.caller))
    hook.say([oriented, *hook.news(step)])
    checkout = locate(app, hook.caller)
    if not app.codemap.is_warm(checkout):  # So that the first sub-agent's packet comes in time.
        app.codemap.ingest(checkout, app.changes.snapshot(checkout))
