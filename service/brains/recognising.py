"""Which brain a clone belongs to before it is registered. Nothing here appends."""

from collections.abc import Iterator

from remit.domain.brains.events import Clone
from remit.domain.brains.origins import normal_origin
from remit.domain.brains.state import Brain
from remit.domain.checkouts import Checkout
from remit.projections.brains import Brains
from remit.service.app import App


def recognise(app: App, brains: Brains, checkout: Checkout, clone: Clone) -> Brain | None:
    """The brain that its first use would join. It asks git, so it is slower than finding a registered clone."""
    # A repository made anew in the same folder is another one; a copy restored there is the same.
    earlier = brains.holding(clone.host, clone.common_dir)
    if earlier and earlier.first_commit and app.repositories.commit(checkout.root, earlier.first_commit):
        return earlier
    origin = origin_of(app, checkout)
    return sharing(brains, origin, clone) or (_sharing_today(app, brains, origin, clone) if origin else None)


def origin_of(app: App, checkout: Checkout) -> str | None:
    """A local origin that is a worktree stands for its whole repository."""
    url = app.repositories.origin(checkout)
    source = app.places.locate(url) if url and url.startswith("/") else None
    return normal_origin(source.common_dir if source and source.root == url else url) if url else None


def sharing(brains: Brains, origin: str | None, clone: Clone) -> Brain | None:
    """The brain with the same origin, or with a checkout that is this clone's origin, or the reverse."""
    names = {origin, normal_origin(clone.common_dir)} - {None}
    for brain in brains.all():
        if names & {brain.origin, *(normal_origin(known.common_dir) for known in _neighbours(brain, clone))}:
            return brain
    return None


def _sharing_today(app: App, brains: Brains, origin: str, clone: Clone) -> Brain | None:
    """A repository often gets its origin, or a new one, long after its first use."""
    for brain in brains.all():
        for known in _neighbours(brain, clone):
            checkout = app.places.locate(known.root)
            if checkout and brain.has(app.places.clone(checkout)) and origin_of(app, checkout) == origin:
                return brain
    return None


def _neighbours(brain: Brain, clone: Clone) -> Iterator[Clone]:
    return (known for known in brain.clones if known.host == clone.host and known.common_dir != clone.common_dir)
