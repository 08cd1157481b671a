"""The heads of this log that its brains' histories hold."""

from contextlib import suppress

from remit.domain.brains.events import BrainRegistered, CloneJoined
from remit.domain.chain import Head
from remit.domain.landing.trailers import heads_in, log_trailer
from remit.domain.log.events import LogCreated
from remit.domain.log.export import understood
from remit.domain.refusals import Refusal
from remit.service.app import App

_ALL = 2**62


def git_witnesses(app: App) -> list[Head]:
    """It reads events, not projections, and skips what it cannot read: naming damage is the chain's job."""
    log_id, roots = None, set()
    for topic in (LogCreated.topic, BrainRegistered.topic, CloneJoined.topic):
        for entry in app.log.latest(_ALL, _ALL, topic):
            with suppress(Refusal):
                event = understood(entry)
                if isinstance(event, LogCreated):
                    log_id = event.log_id
                elif isinstance(event, BrainRegistered | CloneJoined) and event.clone.host == app.host:
                    roots.add(event.clone.root)
    if log_id is None:
        return []
    bodies = (body for root in roots for body in app.previews.bodies(root, log_trailer(log_id)).values())
    return sorted({head for body in bodies for head in heads_in(body, log_id)}, key=lambda head: head.position)
