"""Following sub-agents whose program gives them no id. Each is named after its spawn."""

from msgspec.structs import replace

from remit.domain.sessions.agents import Agent
from remit.domain.sessions.hook_events import Authors, author_of
from remit.projections.presences import Roster
from remit.service.sessions.hook import Hook


def at_work(hook: Hook) -> list[Agent]:
    """The sub-agents of the hook's session that have started and not stopped."""
    with hook.app.log.read() as view:
        live = view.of(Roster).live(view.now, alive=hook.app.processes.alive)
    return hook.agent.busy_children(live)


def as_its_author(hook: Hook) -> Hook:
    """Give a step to whoever took it. If that is unknown it stays the session's, and nobody is told anything."""
    if hook.event.authors is Authors.NAMED:
        return hook
    author = author_of(hook.event, hook.agent, at_work(hook))
    return replace(hook, agent=author) if author else replace(hook, event=replace(hook.event, hears=False))
