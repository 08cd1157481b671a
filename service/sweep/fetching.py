"""The sweep's fetch. It comes before the rest of a tick, which so sees what was merged elsewhere."""

from remit.domain.brains.state import Brain
from remit.domain.instants import Instant
from remit.domain.sweep import fetching
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.brains.binding import primary_root
from remit.service.ports.log import View


def due(app: App, view: View) -> list[Brain]:
    asked = (brain for brain in view.of(Brains).all() if fetching.fetches(brain, app.host))
    return [brain for brain in asked if fetching.is_due(app.remotes.next_fetch(brain.brain_id), view.now)]


def fetch(app: App, brain: Brain, now: Instant) -> bool:
    """Fetch the target's upstream, and say whether it has moved. Until it ends, other ticks take it to have failed."""
    from remit.service.brains.proof import target_of  # An idle tick does not get this far.

    app.remotes.put_off_fetch(brain.brain_id, fetching.next_fetch(now, succeeded=False))
    root = primary_root(app, brain)
    target = target_of(app, brain, root)
    moved = target is not None and app.remotes.fetch(root, target)
    app.remotes.put_off_fetch(brain.brain_id, fetching.next_fetch(now, succeeded=True))
    return moved
