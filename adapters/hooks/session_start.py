"""The start of a session."""

from remit.adapters.hooks.hook import Hook
from remit.domain.orientation.north import north_text
from remit.domain.sessions.agents import AgentStep
from remit.service.brains.binding import locate
from remit.service.queries.north import north
from remit.service.sessions.record_step import record_step


def start_session(hook: Hook) -> None:
    """Give the agent north, and build a missing index. It also comes mid-turn, after compaction, so `busy` stays."""
    app, step = hook.app, AgentStep(busy=None)
    record_step(app, hook.caller, hook.agent, step, None)
    oriented = north_text(north(app, hook.caller))
    hook.say([oriented, *hook.beat(step)])
    checkout = locate(app, hook.caller)
    if not app.codemap.is_warm(checkout):  # So that the first sub-agent's packet comes in time.
        app.codemap.ingest(checkout, app.changes.snapshot(checkout))
