"""The brains that a caller may see."""

from remit.domain.brains.events import Settings
from remit.domain.brains.state import Brain
from remit.domain.callers import Caller
from remit.domain.values import Value
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.brains.binding import sight_by_id
from remit.service.ports.log import At


class BrainSummary(Value, frozen=True):
    brain_id: str
    name: str
    origin: str | None
    root: str | None
    """The primary checkout on this host."""
    checkouts: tuple[str, ...]
    isolated: bool
    settings: Settings

    @classmethod
    def of(cls, brain: Brain, host: str) -> "BrainSummary":
        roots = tuple(clone.root for clone in brain.clones if clone.host == host)
        root = roots[0] if roots else None
        return cls(brain.brain_id, brain.name, brain.origin, root, roots, brain.isolated, brain.settings)


class BrainList(Value, frozen=True):
    brains: list[BrainSummary]
    excluded_count: int


def list_brains(app: App, caller: Caller, at: At = None) -> BrainList:
    with app.log.read(at) as view:
        brains, seen = view.of(Brains).all(), sight_by_id(app, view, caller)
    shown = [BrainSummary.of(brain, app.host) for brain in brains if seen.sees(brain.brain_id)]
    return BrainList(shown, len(brains) - len(shown))
