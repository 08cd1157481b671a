"""Finding the brain that a clone was once part of, and may join again."""

from remit.domain.brains.events import BrainIsolated, Clone
from remit.domain.brains.reunion import Half, may_rejoin
from remit.domain.brains.state import Brain
from remit.projections.brains import Brains
from remit.projections.runners import Runners
from remit.service.app import App
from remit.service.brains.origins import is_repointed
from remit.service.brains.records import all_records
from remit.service.ports.log import View


def relative_to_join(app: App, view: View, brain: Brain, clone: Clone, was: str | None, origin: str) -> Brain | None:
    """The relative that a clone of `brain` joins, now that its origin has changed from `was` to `origin`."""
    for relative in view.of(Brains).relatives(brain):
        # One that has been pointed elsewhere since looks for `brain` in its own turn.
        if relative.clones and relative.origin == origin and not is_repointed(app, relative):
            diverged = _have_diverged(app, relative, clone)
            if may_rejoin(_half(view, brain), _half(view, relative), was, diverged, view.now):
                return relative
    return None


def _half(view: View, brain: Brain) -> Half:
    isolations = (event.at for event in view.events(brain.brain_id) if isinstance(event, BrainIsolated))
    armed, records = view.of(Runners).armed.get(brain.brain_id), all_records(view, brain)
    work = [each.opened_at for each in records.missions] + [view.event(each.position).at for each in records.reports]
    return Half(brain, max(isolations, default=None), armed.at if armed else None, max(work, default=None))


def _have_diverged(app: App, brain: Brain, clone: Clone) -> bool:
    """Whether the clone and the brain's primary checkout each lack the other's target. Only this host can be asked."""
    primary = brain.primary(app.host)
    if primary is None or clone.host != app.host or not all(map(app.places.is_there, (primary, clone))):
        return False

    def lacks(one: Clone, other: Clone) -> bool:
        target = brain.settings.target or app.repositories.default_branch(other.common_dir)
        tip = app.repositories.commit(other.common_dir, f"refs/heads/{target}")
        return tip is not None and app.repositories.commit(one.common_dir, tip) is None

    return lacks(primary, clone) and lacks(clone, primary)
